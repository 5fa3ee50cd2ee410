"""The errors that Dependence raises on purpose."""


class InputError(ValueError):
    """The data or a setting cannot be used. The message says why, and what to change."""


class Cancelled(Exception):
    """The caller stopped a run before it finished."""
