"""A frame of panning in the SBC explorer, in JupyterLab and Chromium.

A frame is the time from the browser's mouse event until the canvas holds the new picture. The
panel shows the addresses on a plane, and then 400,000 words.

Usage: python -m benchmarks.explorer [FRAMES]
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import sbc_lab as lab
from benchmarks.measure import machine, report
from tests.browser.conftest import chromium, jupyterlab, open_notebook, run_all, write_notebook

PANEL = """import numpy as np, sbc_lab as lab
saved = np.load({plane!r})
corpus = lab.Corpus(lab.datasets.state_of_the_union())
plane = lab.Dictionary(saved["words"].tolist(), saved["vectors"])
lab.explore(lab.SBC(plane, corpus), query="the people of the united")"""

# The panel copies an image to its canvas in each frame. Reading a pixel back, once the script
# that draws has ended, makes the browser finish the drawing.
WATCH = """() => {
  const drawImage = CanvasRenderingContext2D.prototype.drawImage;
  window.frameTimes = [];
  addEventListener("pointermove", (event) => { window.movedAt = event.timeStamp; }, true);
  CanvasRenderingContext2D.prototype.drawImage = function (...parts) {
    drawImage.apply(this, parts);
    queueMicrotask(() => {
      if (!window.movedAt || !this.canvas.isConnected) return;
      this.getImageData(0, 0, 1, 1);
      window.frameTimes.push(performance.now() - window.movedAt);
      window.movedAt = 0;
    });
  };
}"""


def pan(page: Any, frames: int) -> float:
    """The median frame in milliseconds. Each move waits for the frame of the one before."""
    canvas = page.locator(".sbc-panel canvas").first
    canvas.scroll_into_view_if_needed()
    page.wait_for_timeout(3000)  # for the first picture
    box = canvas.bounding_box()
    left, top = box["x"] + box["width"] - 30, box["y"] + 20  # a corner with no word in it
    page.mouse.move(left, top)
    page.mouse.down()
    page.wait_for_timeout(500)
    page.evaluate(WATCH)
    for frame in range(frames):
        page.mouse.move(left - 6 - 3 * (frame % 10), top + 6 + frame % 7)
        page.wait_for_function("count => window.frameTimes.length > count", arg=frame)
    page.mouse.up()
    return float(median(page.evaluate("window.frameTimes")))


def main(frames: int = 40) -> None:
    print(machine())
    plane = lab.Dictionary.from_corpus(lab.Corpus(lab.datasets.state_of_the_union())).to_plane()
    extra = np.random.default_rng(0).normal(0, 200, (400_000 - len(plane), 2)).astype(int)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        np.savez(home / "addresses.npz", words=plane.words, vectors=plane.vectors)
        words = [*plane.words, *(f"word{number}" for number in range(len(extra)))]
        np.savez(home / "large.npz", words=words, vectors=np.vstack([plane.vectors, extra]))
        with jupyterlab(home) as address, chromium() as browser:
            for name in ("addresses", "large"):
                source = PANEL.format(plane=str(home / f"{name}.npz"))
                write_notebook(home / "files" / "notebooks" / f"{name}.ipynb", [source])
                page = open_notebook(browser, address, name)
                run_all(page)
                report(f"{name}: a frame, ms", pan(page, frames))
                page.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
