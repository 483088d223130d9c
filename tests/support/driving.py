"""Drives the dashboard in Chromium. scripts/screenshots uses this too."""

import csv
import io
import os
import shutil
import warnings
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import batten

_DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([typeof content === "string" ? content : new Uint8Array(content)], name));
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
_UNFOLD = "(part) => part.closest(':is(#controls > details, .more):not([open])')?.querySelector('summary').click()"
_TRACES = """(graph, role) => graph.data.filter((trace) => trace.meta.role === role)
  .map(({x, y, name, line}) => ({x, y, name, colour: line?.color}))"""
_SPOT = """(graph, [x, y]) => {
  const [{xaxis, yaxis}, {left, top}] = [graph._fullLayout, graph.getBoundingClientRect()];
  return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + (y === null ? yaxis._length / 2 : yaxis.d2p(y))];
}"""


def as_csv(columns):
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return text.getvalue()


def launch(playwright, *flags):
    """The headless shell comes first, since it has no windows and toolbars to draw."""
    found = filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"]))
    path = os.environ.get("BATTEN_TEST_CHROMIUM") or next(found, None)
    return playwright.chromium.launch(executable_path=path, args=flags)


class Dashboard:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def settled(self):
        self.page.wait_for_selector("main[aria-busy=false]")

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

    def unfold(self, part):
        """Opens the section of the settings, or the card of further plots, that holds a part of the page."""
        part.evaluate(_UNFOLD)
        return part

    def field(self, label):
        """A setting, with its section unfolded."""
        return self.unfold(self.page.get_by_label(label, exact=True))

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        self.settled()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settled()

    def type(self, label, text):
        field = self.field(label)
        field.fill(text)
        field.press("Tab")
        self.settled()

    def answer(self, question=None):
        """The sentences of the Answers card, once they are in."""
        if question:
            self.press(question)
        self.page.wait_for_selector("#answers[aria-busy=false]")
        return " ".join(self.page.locator("#answers .sentences").inner_text().split())

    def save_as(self, name):
        """Saves the page's fit, and gives the words that report it."""
        if not self.page.get_by_label("Model name").is_visible():
            self.press("Save as a model")
        self.page.get_by_label("Model name").fill(name)
        self.page.get_by_label("Model name").press("Enter")
        return self.page.locator(".saving .message").inner_text()

    def summary(self):
        """With its caveats, which are folded."""
        return " ".join(self.page.locator("#story .summary").text_content().split())

    def plot(self, panel):
        return self.unfold(self.page.locator(f"#{panel}")).locator(".plot.js-plotly-plot")

    def noise(self):
        """The sentence about the noise, which is empty if there is nothing to say."""
        return self.page.locator("#noise span").text_content()

    def setting(self, key):
        return self.page.evaluate("(key) => new URLSearchParams(location.search).get(key)", key)

    def number(self, name):
        value = self.page.locator("#numbers div").filter(has=self.page.get_by_text(name, exact=True)).locator("dd")
        return float(value.inner_text().replace(",", ""))

    def download(self, name, within="body"):
        with self.page.expect_download() as started:
            self.page.locator(within).get_by_role("button", name=name, exact=True).click()
        return started.value.path().read_bytes()

    def run_python(self):
        """Runs each block of the page's Python beside the file that the page offers, and gives its names."""
        self.press("Python")
        blocks = self.page.locator("#drawer pre")
        blocks.first.wait_for()
        with TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings():
            warnings.simplefilter("ignore", batten.BattenWarning)
            for link in self.page.locator("#drawer a[download]").all():
                content = self.page.request.get(link.get_attribute("href")).body()
                Path(link.get_attribute("download")).write_bytes(content)
            made = [{} for _ in range(blocks.count())]
            for code, names in zip(blocks.all_text_contents(), made, strict=True):
                exec(code, names)
        self.press("Python")
        return made

    def download_report(self):
        self.press("Download")
        return self.download("Report (HTML)").decode()

    def spot(self, panel, x, y=None):
        """Where a point of a plot is in the window, by Plotly's own reckoning. Without y, halfway up."""
        graph = self.plot(panel)
        graph.scroll_into_view_if_needed()
        return graph.evaluate(_SPOT, [x, y])

    def drag(self, start, end, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        if release:
            self.page.mouse.up()
            self.settled()

    def traces(self, panel, role):
        graph = self.plot(panel)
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
        shapes = self.plot(panel).evaluate("(graph) => graph.layout.shapes")
        return {shape["name"]: shape["x0"] for shape in shapes}
