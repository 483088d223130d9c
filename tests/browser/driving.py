"""Drives the dashboard in Chromium. scripts/screenshots uses this too."""

import os
import shutil
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

_DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([typeof content === "string" ? content : new Uint8Array(content)], name));
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
_TRACES = """(graph, role) => graph.data.filter((trace) => trace.meta.role === role)
  .map(({x, y, name, line}) => ({x, y, name, colour: line?.color}))"""


def launch(playwright):
    path = os.environ.get("BATTEN_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path)


class Dashboard:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def settled(self):
        self.page.wait_for_selector("#workspace[aria-busy=false]")

    def open(self, address):
        self.page.goto(self.url + address)
        self.settled()

    def drop(self, content, name="table.csv"):
        """Drops a file on the home page, well away from the drop zone."""
        self.page.goto(self.url)
        if isinstance(content, Path):
            name, content = content.name, content.read_text()
        self.page.evaluate(_DROP, [name, content if isinstance(content, str) else list(content)])

    def start(self, content, name="table.csv"):
        self.drop(content, name)
        self.settled()

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)
        self.settled()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settled()

    def type(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        field.fill(text)
        field.press("Tab")
        self.settled()

    def answer(self, question=None):
        """The sentences of the Answers card, once they are in."""
        if question:
            self.press(question)
        self.page.wait_for_selector("#answers[aria-busy=false]")
        return " ".join(self.page.locator("#answers .sentences").inner_text().split())

    def setting(self, key):
        return self.page.evaluate("(key) => new URLSearchParams(location.search).get(key)", key)

    def number(self, name):
        value = self.page.locator("#numbers div").filter(has=self.page.get_by_text(name, exact=True)).locator("dd")
        return float(value.inner_text().replace(",", ""))

    def traces(self, panel, role, layer="plot"):
        graph = self.page.locator(f"#{panel} .{layer}.js-plotly-plot")
        expect(graph).to_be_visible()
        return graph.evaluate(_TRACES, role)

    def barriers(self):
        """What axe finds serious or critical on the page as it stands."""
        self.page.wait_for_function("() => document.getAnimations().every((one) => one.playState !== 'running')")
        found = Axe().run(self.page).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        return [(one["id"], node["html"][:120]) for one in serious for node in one["nodes"]]

    def marks(self, panel):
        """The x of each upright line, by its name."""
        shapes = self.page.locator(f"#{panel} .plot.js-plotly-plot").evaluate("(graph) => graph.layout.shapes")
        return {shape["name"]: shape["x0"] for shape in shapes}
