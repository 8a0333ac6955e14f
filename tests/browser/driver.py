"""A real server and a real Chromium, for the browser tests, the benchmarks and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

ROOT = Path(__file__).parents[2]
CHROMIUM = os.environ.get("SHARC_VIZ_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 90_000  # the first map of a new install compiles the kernels


def launch_chromium(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """`panel serve app.py` or, with `own_command`, `sharc-viz serve`."""

    def __init__(self, *arguments, own_command=False, app="app.py", port=None, env=None):
        self.port = port or free_port()
        self.url = f"http://localhost:{self.port}/" + ("" if own_command else Path(app).stem)
        command = (
            ["sharc_viz", "serve", "--no-browser", "--port", self.port]
            if own_command
            else ["panel", "serve", app, "--port", self.port, "--args"]
        )
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-m", *map(str, [*command, *arguments])],
            cwd=ROOT,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            env=os.environ | (env or {}),
        )
        while not any(words in self.log for words in ("Starting Bokeh server with", "Ctrl-C")):
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        if own_command:
            self.url = next(word for word in self.log.split() if word.startswith("http://localhost"))

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class Dashboard:
    """One tab, used with the mouse."""

    def __init__(self, browser, url, size=(1440, 900), **context):
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **context)
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.outside_requests = [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self._note_request(request.url, url))
        self.page.goto(url)

    def _note_request(self, requested, own):
        if not requested.startswith(("data:", "blob:")) and urlsplit(requested).netloc != urlsplit(own).netloc:
            self.outside_requests.append(requested)

    def settled(self):
        """Wait until the numbers belong to the map, and nothing is running."""
        self.page.locator(".readouts[data-current=true]").wait_for()
        self.page.locator(".job").wait_for(state="detached")
        self.page.locator("#shown").wait_for()
        return self

    def text(self, selector):
        return self.page.locator(selector).first.evaluate(
            "(element) => element.textContent.trim().replace(/\\s+/g, ' ')"
        )

    def wait_for_text(self, selector, text):
        self.page.locator(selector, has_text=text).first.wait_for()

    def wait_for_change(self, selector, old):
        while self.text(selector) == old:
            self.page.wait_for_timeout(30)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).filter(visible=True).first.click()

    def unfold(self, name):
        self.page.locator("summary").get_by_text(name, exact=True).click()

    def field(self, label):
        group = self.page.locator(".bk-input-group").filter(
            has=self.page.locator("label").get_by_text(label, exact=True)
        )
        return group.filter(visible=True).first.locator(".bk-input")

    def choose(self, label, option):
        self.field(label).select_option(label=option)

    def slide(self, name, fraction):
        track = self.page.locator(f".slider-{name} .noUi-base").bounding_box()
        self.page.locator(f".slider-{name} .noUi-handle").first.hover()
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + fraction * track["width"], track["y"])
        self.page.mouse.up()

    def frame(self, plot="Map"):
        """A plot's box on the screen, and its axis ranges."""
        return self.page.evaluate(
            """(name) => {
                const view = [...Bokeh.index.all_views()].findLast(({model}) => model.name === name && model.x_range);
                const plot = view.model;
                const canvas = view.canvas_view.el.getBoundingClientRect(), box = view.frame.bbox;
                return {left: canvas.left + box.left, top: canvas.top + box.top, width: box.width, height: box.height,
                        x: [plot.x_range.start, plot.x_range.end], y: [plot.y_range.start, plot.y_range.end]};
            }""",
            plot,
        )

    def drawn(self, layer):
        """The coordinates of the painted pixels of a layer, once it has any and has stopped changing."""
        script = """(name) => {
            const {image: [image], x, y, dw, dh} = Bokeh.documents[0].get_model_by_name(name).data_source.data, points = [];
            const [height, width] = image?.shape ?? [];
            image?.forEach((pixel, i) => pixel && points.push([x[0] + dw[0] * (i % width) / width, y[0] + dh[0] * i / width / height]));
            return points.length && points;
        }"""
        self.page.wait_for_function(script, arg=layer, polling=200)
        self.page.wait_for_timeout(700)
        return np.array(self.page.evaluate(script, layer))

    def lasso(self, fractions, plot="Map", key=None):
        """Drag through fractions of the plot's width and height. Return those pixels in the plot's coordinates."""
        frame = self.frame(plot)
        origin = np.array([frame["left"], frame["top"]])
        size = np.array([frame["width"], frame["height"]])
        pixels = np.round(origin + np.array(fractions) * size)
        self.drag(pixels, key)
        across, down = ((pixels - origin) / size).T
        return np.column_stack(
            [frame["x"][0] + across * np.diff(frame["x"]), frame["y"][1] - down * np.diff(frame["y"])]
        )

    def drag(self, pixels, key=None):
        if key:
            self.page.keyboard.down(key)
        self.page.mouse.move(*pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.page.mouse.move(*pixel)
        self.page.mouse.up()
        if key:
            self.page.keyboard.up(key)

    @property
    def selected(self):
        return int(self.text("#selection-size").split()[0].replace(",", ""))

    def where(self, condition):
        self.page.get_by_label("Select where").fill(condition)
        self.page.keyboard.press("Enter")

    def keep(self, name):
        """Name the selection."""
        self.page.get_by_label("Name", exact=True).fill(name)
        self.click("Keep")
        self.page.get_by_label("Name", exact=True).wait_for(state="detached")

    def export(self, section, name, folder):
        self.unfold("Export")
        return self.download(self.page.locator(f"#export-{section}").get_by_text(name, exact=True).click, folder)

    def download(self, click, folder):
        with self.page.expect_download() as download:
            click()
        path = Path(folder, download.value.suggested_filename)
        download.value.save_as(path)
        return path
