"""Runs benchmarks and prints their results as Markdown."""

import argparse
import os
import platform
from importlib import import_module

from .harness import HEADER, private_home

SUITES = {
    "kernels": "sharpening, metrics and the decision map, against scikit-learn and SciPy",
    "separation": "how much default sharpening separates the classes of the real catalogs",
    "networks": "neural projections against the paper's network and a random forest (10 minutes)",
    "tuning": "the paper's grid of settings, against eight baseline runs",
    "matching": "the local sky match, against astropy",
    "resampling": "SMOTEENN against imbalanced-learn's own, and every resampler with every classifier",
    "purity": "the promised purity of candidates against the true one",
    "damage": "2,000 damaged files each give a result or a clear error",
    "tabs": "the server's memory after fifty tabs",
    "scaling": "sharpening at ten times the rows, and at 3, 12 and 20 bands",
    "sizes": "each feature from 5,000 to 3.8 million rows, from Python and the command line",
    "applying": "a model on 3.8 and 38 million rows, against Keras and scikit-learn",
    "interaction": "lasso, zoom, recolor and start-up in Chromium, against a stock HoloViews app",
    "upload": "a file of over 500 MB, through the page",
    "sliders": "from a slider to the map, in Chromium",
}


def main() -> None:
    listing = "\n".join(f"  {name:12}{text}" for name, text in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        epilog=f"suites:\n{listing}\n\nSHARC_VIZ_TEST_DATA names the folder of the real catalogs.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--quick", action="store_true", help="small inputs: shows that the code runs, nothing more")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in arguments.suites or SUITES:
        print(f"\n## {name}: {SUITES[name]}\n\n{HEADER}")
        for result in import_module(f"benchmarks.{name}").run(arguments.quick):
            print(result, flush=True)


if __name__ == "__main__":
    with private_home():
        main()
