import numpy as np

from sbc_lab.common.frames import text_frame


def test_a_column_of_arrays_does_not_hide_a_dollar_sign():
    frame = text_frame({"tags": [np.array([1, 2]), np.array([3, 4])], "text": ["$1 or $2", ""]})
    assert "<span>$</span>1" in frame._repr_html_()
