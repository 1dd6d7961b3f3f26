"""Working the SBC explorer with a real keyboard and mouse, in a notebook or on a page."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.browser.conftest import keep

expect = pytest.importorskip("playwright.sync_api").expect

TEA = Path(__file__).parents[2] / "data" / "tea.in"
_FRAME = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"

# Sets the three controls as a person would, and reads the answer and the tab in view.
ASK = """async (root, cases) => {
  const set = (name, value, type) => {
    const control = root.querySelector(`[aria-label="${name}"]`);
    control.value = value;
    control.dispatchEvent(new Event(type, {bubbles: true}));
  };
  const answers = [];
  for (const [query, k, rule] of cases) {
    set("Query", query, "input");
    set("K", k === "longest" ? 8 : k - 1, "input");
    set("Rule", rule, "change");
    while (root.ariaBusy === "true") await new Promise(done => setTimeout(done));
    const texts = selector => [...root.querySelectorAll(selector)].map(part => part.textContent);
    answers.push([texts(".sbc-winner b")[0] ?? null, texts(".sbc-reason")[0], texts("td b")]);
  }
  return answers;
}"""


class Explorer:
    def __init__(self, page, number=0):
        self.page, self.mouse = page, page.mouse
        self.root = page.locator(".sbc-space").nth(number)
        self.title, self.canvas = self.root.locator(".sbc-title"), self.root.locator("canvas")
        self.query, self.finder = self.control("Query"), self.control("Find a word")
        self.root.evaluate("root => root.scrollIntoView({block: 'center'})")
        self.settle()

    def control(self, name):
        return self.root.get_by_label(name, exact=True)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def settle(self):
        """Wait until every request is answered, and the picture is drawn."""
        expect(self.root).to_have_attribute("aria-busy", "false")
        self.page.evaluate(_FRAME)

    def type(self, query):
        self.query.fill(query)
        self.settle()

    def find(self, word):
        self.finder.fill(word)
        self.settle()

    def rows(self, tab):
        self.root.get_by_role("tab", name=tab).click()
        self.settle()
        return self.root.locator("tr").evaluate_all(
            "rows => rows.slice(1).map(row => [...row.cells].slice(1).map(td => td.textContent))"
        )

    def picture(self, expression):
        """A canvas can't be read, so this asks its `Picture`, as `p`."""
        self.page.evaluate(_FRAME)
        return self.canvas.evaluate(f"({{picture: p}}, _) => {expression}")

    def labels(self):
        return self.picture("p.labels.map(label => label.text)")

    def on_screen(self, point):
        box = self.canvas.bounding_box()
        place = self.picture(f"p.camera.toScreen({list(map(float, point))})")
        return np.array([box["x"], box["y"]]) + place

    def point(self, word):
        at = f"2 * p.words.indexOf({word!r})"
        return self.picture(f"[...p.scene.points.slice({at}, {at} + 2)]")

    def place(self, word):
        return self.on_screen(self.point(word))

    def colour(self, place):
        clip = {"x": place[0], "y": place[1], "width": 1, "height": 1}
        return (
            Image.open(io.BytesIO(self.page.screenshot(clip=clip))).convert("RGB").getpixel((0, 0))
        )

    def hold(self, start, end):
        self.mouse.move(*start)
        self.mouse.down()
        self.mouse.move(*end, steps=4)

    def drag(self, start, end):
        self.hold(start, end)
        self.mouse.up()
        self.settle()

    def cut_short(self):
        """Whatever sticks out of the panel, and any number or winner that is not shown whole."""
        return self.root.evaluate(
            """root => {
              const {left, right} = root.getBoundingClientRect();
              const parts = "input, select, button, canvas, table, .sbc-number, .sbc-winner";
              return [...root.querySelectorAll(parts)].filter(part => {
                const box = part.getBoundingClientRect();
                const clipped = part.matches(".sbc-number") && part.scrollWidth > part.clientWidth;
                return box.width && (clipped || box.left < left - 1 || box.right > right + 1);
              }).map(part => part.outerHTML.slice(0, 80));
            }"""
        )

    def keep(self, name):
        self.mouse.move(0, 0)
        self.settle()
        keep(self.root, name)
