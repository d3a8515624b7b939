"""The probe: a behaviour with a command for each thing that a guest can do, right or wrong."""

from probe import fail, outside, supervise, talk, wait
from probe.log import probe

__all__ = ["fail", "outside", "probe", "supervise", "talk", "wait"]
