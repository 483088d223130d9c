"""Every message in the server's source, with `{}` for each gap. A user's text only ever stands in a gap."""

import ast
import json
import re

from support import ROOT

SOURCE = ROOT / "app" / "batten"
SENTENCES_FILE = ROOT / "static" / "js" / "lib" / "sentences.js"
QUOTED_WORD = re.compile(r"(?<!\w)'(?:[\w./\[\]-]|\{})+'")
# These speak to a program or an operator, or of what the user wrote: a formula's arguments, or a model's file.
_NOT_FOR_PAGES = re.compile(
    r"(cli|client|estimators|sklearn|models/export|server/cluster)/|models/stored/(?!compact)"
    r"|__init__|data/(inline|frames)|design/formula/(calls|reading)|server/web/(app|access|context|envelope|fits|uploads)"
)
# A user's column could stand in just such a place.
_TOO_SLIGHT = re.compile(r"'\w+' to \{}|rows with '")


def _text(node):
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    marks = {"quoted": "{quoted}", "listed": "{quoted}"}
    return "".join(
        part.value if isinstance(part, ast.Constant) else marks.get(ast.unparse(part.value).partition("(")[0], "{}")
        for part in node.values
    )


def _strings(node):
    """All but docstrings and the descriptions of fields."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.keyword) and node.arg in ("description", "summary"):
        return
    if isinstance(node, ast.Constant | ast.JoinedStr):
        yield _text(node)
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)):
            yield from _strings(child)


def messages():
    """A gap that is known to hold a user's text in quotes is `{quoted}`."""
    files = [file for file in SOURCE.rglob("*.py") if not _NOT_FOR_PAGES.match(file.relative_to(SOURCE).as_posix())]
    texts = {text for file in files for text in _strings(ast.parse(file.read_text(encoding="utf-8")))}
    return sorted(text for text in texts if " " in text and "\n" not in text and not text.startswith("json_"))


def record_sentences():
    split = (one for text in messages() for one in re.split(r"(?<=\.) (?=[A-Z'])", text.replace("{quoted}", "{}")))
    quoting = {one for one in split if QUOTED_WORD.search(one) and not _TOO_SLIGHT.match(one)}
    lines = [f"  {json.dumps(one, ensure_ascii=False)},\n" for one in sorted(quoting)]
    head = "// The server's sentences that quote a field or a value. tests/support/messages.py writes this file.\n"
    SENTENCES_FILE.write_text(f"{head}export const SENTENCES = [\n{''.join(lines)}];\n", encoding="utf-8")
