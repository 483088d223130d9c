"""The left side of a formula."""

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.design.formula.arguments import column, constant, matched, require_known
from batten.design.formula.calls import Fields
from batten.design.formula.syntax import Phrase
from batten.design.frame.transformed import TRANSFORMS
from batten.families import FOR_TIMES, FOR_TWO_VALUES


def response_fields(node: Phrase, table: Table | None) -> Fields:
    if node.is_column or node.kind == "string":
        return {"y": column(node, table)}
    if node.kind == "call":
        require_known(node)
        if node.text in ("Surv", "cbind"):
            return (_survival if node.text == "Surv" else _counts)(node, table)
        if node.text in TRANSFORMS and len(node.parts) == 1 and node.parts[0].is_column:
            name = f"{node.text}({column(node.parts[0], None)})"
            column(node.parts[0], None if table is None or name in table.types else table)
            return {"y": name}
    advice = " For labels, give the column itself and a 'family' of events or classes." * (node.text == "factor")
    raise node.fault(
        "The response is a column, its log, sqrt or exp, Surv(time, status) or cbind(events, failures). Nothing in a "
        f"formula is evaluated, so add any other to the data as a column.{advice}"
    )


def _survival(call: Phrase, table: Table | None) -> Fields:
    found, _ = matched(call, ["time", "time2", "event"])
    if len(found) < 2:
        raise call.fault("Write Surv(time, status), or Surv(start, stop, status).")
    *times, status = (found[name] for name in ("time", "time2", "event") if name in found)
    own = {"y": column(times[-1], table), "family": FOR_TIMES.name} | _status(status, table)
    return own | ({"start": column(times[0], table)} if len(times) == 2 else {})


def _status(node: Phrase, table: Table | None) -> Fields:
    if node.kind == "group":
        return _status(node.parts[0], table)
    if node.kind != "chain":
        return {"status": column(node, table)}
    if len(node.parts) > 2 or not node.joins("==") or isinstance(event := constant(node.parts[1]), list | None):
        raise node.fault('Name the one value that marks an event, as in status == 2 or status == "dead".')
    return {"status": column(node.parts[0], table), "event": event}


def usual_event(status: str, table: Table) -> Fields:
    """Surv reads 1 and 2 as censored and dead."""
    if status in table.labels:
        return {"event": "2"} if list(table.labels[status].levels) == ["1", "2"] else {}
    slot = None if isinstance(table, BlockTable) else table.slots.get(status)
    return {"event": 2} if slot is not None and (table.extent.low[slot], table.extent.high[slot]) == (1, 2) else {}


def _counts(call: Phrase, table: Table | None) -> Fields:
    if len(call.parts) != 2:
        raise call.fault("Write cbind(events, failures), or cbind(events, trials - events).")
    events, failures = call.parts
    own = {"y": column(events, table), "family": FOR_TWO_VALUES.name}
    if failures.joins("-") and len(failures.parts) == 2 and column(failures.parts[1], table) == own["y"]:
        return own | {"trials": column(failures.parts[0], table)}
    return own | {"failures": column(failures, table)}
