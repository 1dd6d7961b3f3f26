"""Set-up for `pytest --nbval`, which runs each notebook and compares its saved outputs."""

import os
from pathlib import Path

# These download a model. To run one, name it: pytest --nbval notebooks/07_language_models.ipynb
collect_ignore = ["07_language_models.ipynb", "10_counts_to_attention.ipynb"]


def pytest_configure(config):
    os.environ["SBC_LAB_PROGRESS"] = "0"  # a bar shows or not by the machine's speed
    os.environ.pop("MPLBACKEND", None)  # the kernel chooses its own, which shows figures
    config.option.nbval_current_env = True
    if not getattr(config.option, "nbval_sanitize_with", None):
        config.option.nbval_sanitize_with = str(Path(__file__).with_name("nbval.cfg"))


def pytest_itemcollected(item):
    """Leave a panel's saved picture out of the comparison, since only a browser draws it."""
    if compare := getattr(item, "compare_outputs", None):
        item.compare_outputs = lambda test, ref: compare(_compared(test), _compared(ref))


def _compared(outputs):
    return [o for o in outputs if "sbc-stand-in" not in o.get("data", {}).get("text/html", "")]
