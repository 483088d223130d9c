"""Rules of the source tree that the linters do not know."""

import ast
from collections import Counter

from support import ROOT


def test_no_class_name_is_used_twice():
    trees = (ast.parse(file.read_text(encoding="utf-8")) for file in (ROOT / "app").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
