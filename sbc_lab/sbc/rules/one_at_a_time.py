"""A lock for work that a rule does once, whichever thread asks first."""

import threading


class OneAtATime:
    """Unlike a plain lock it can be pickled, as a `Prediction` with its rule can."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return OneAtATime, ()
