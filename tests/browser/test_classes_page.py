import json

import numpy as np
from playwright.sync_api import expect
from support import close
from support.driving import as_csv


def test_a_file_of_labels_lands_on_each_class_s_chance(dashboard, page, rest):
    random, names = np.random.default_rng(0), ["<b>oak</b>", "pine", "scrub"]
    height = random.uniform(0, 900, 300).round()
    kind = np.array(names)[np.digitize(height + 80 * random.logistic(size=300), [300, 600])]
    dashboard.start(as_csv({"height": height, "outcome": kind}))
    x = json.loads(dashboard.setting("x"))
    fit = rest.fit("additive", dashboard.setting("data"), x=x, y="outcome", family="multinomial")
    drawn = [one["y"] for one in dashboard.traces("chances", "curve")]
    close(drawn, [fit["curve"]["classes"][name]["mean"] for name in names], 1e-9)
    expect(page.locator("#chances .legendtext").first).to_have_text(names[0])
    expect(page.locator("#story")).to_contain_text("likeliest class is <b>oak</b> at first, then pine")
    dashboard.choose("Family", "Ordinal: one of several grades")
    expect(page.locator("#summary")).to_contain_text("p: proportional odds")
    expect(page.locator("#answers")).to_be_hidden()
