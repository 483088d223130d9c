"""A tree as an indented table."""

from batten.estimators.replies import Reply, of_rows
from batten.estimators.showing import ShownTable, number


def _conditions(split: Reply) -> tuple[str, str]:
    column = split["column"]
    if "levels" in split:
        levels = ", ".join(split["levels"])
        return f"{column} in {levels}", f"{column} not in {levels}"
    threshold = number(cell, 6) if isinstance(cell := split["threshold"], float) else cell
    return f"{column} <= {threshold}", f"{column} > {threshold}"


def tree_grid(nodes: list[Reply], most: int) -> ShownTable:
    rows, waiting = [], [(0, 0, "all")]
    while waiting:
        place, depth, condition = waiting.pop()
        node = nodes[place]
        value = {"Class": node["label"]} if "label" in node else {"Mean": node["mean"]}
        sizes = {"Rows": node["rows"], "Deviance": node["deviance"]}
        rows.append({"": "· " * depth + condition} | sizes | value | {"Leaf": "" if "split" in node else "*"})
        if split := node.get("split"):
            yes, no = _conditions(split)
            waiting += [(split["no"], depth + 1, no), (split["yes"], depth + 1, yes)]
    return ShownTable("Nodes", of_rows(rows), most, noun="node")
