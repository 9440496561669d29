"""Which drawing code reads which field of a snapshot."""

import dataclasses
import sys
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

from msgspec import Struct

from bardo_viewer.body.metaphors import METAPHORS, strengths_of
from bardo_viewer.body.scene import Mood, Scene
from bardo_viewer.modals.effect_drivers import EFFECT_DRIVERS

_PARTS = ("pad", "clocks", "heartbeat", "tension", "tenor")
# These answer for their own reads, whoever asks, and so may stay cached.
_TRACED = [name for name in vars(Scene) if f"body.scene.{name}" in EFFECT_DRIVERS]


class Reads:
    """Each read counts for the innermost function or module on the stack that the table names."""

    def __init__(self, ignored):
        self.by_owner, self._ignored = defaultdict(set), ignored

    def note(self, field):
        if field in self._ignored:
            return
        frame, owner, innermost = sys._getframe(2), None, None
        while not (module := frame.f_globals["__name__"]).startswith("tests.viewer."):
            if module.startswith("bardo_viewer.atlas."):
                return
            if owner is None:
                owner, drawing = _names(module, frame.f_code.co_name)
                innermost = innermost or drawing
            frame = frame.f_back
        self.by_owner[owner or f"unregistered: {innermost}"].add(field)

    def scene(self, scene):
        fields = {field.name: getattr(scene, field.name) for field in dataclasses.fields(scene)}
        fields["snapshot"], fields["onsets"] = (
            _Watched(scene.snapshot, "", self),
            _Onsets(scene.onsets),
        )
        fields["onsets"].reads = self
        watched = _Forgetful(**fields)
        for name in _TRACED:  # before a mechanism can ask, which would hide their reads
            getattr(watched, name)
        return watched


@cache
def _names(module, function):
    """Its name in EFFECT_DRIVERS if it has one, and its own if it draws."""
    module = module.removeprefix("bardo_viewer.")
    whole = f"{module}.{function}"
    owner = next((name for name in (whole, module) if name in EFFECT_DRIVERS), None)
    return owner, whole if module.startswith(("body.", "screens.")) else None


class _Watched:
    def __init__(self, real, prefix, reads):
        self._real, self._prefix, self._reads = real, prefix, reads

    def __getattr__(self, name):
        value = getattr(self._real, name)
        if name in _PARTS and isinstance(value, Struct):
            return _Watched(value, f"{name}.", self._reads)
        if name == "signals":
            return _Signals(value, self._reads)
        self._reads.note(f"{name}.kind" if name == "tension" else self._prefix + name)
        return value


class _Onsets(dict):
    """They come from cues and not from the snapshot, but they are markers all the same."""

    def get(self, kind):
        self.reads.note("tension.kind")
        return super().get(kind)


class _Signals:
    """It cannot be gone through as a whole: an effect must name what it reads."""

    def __init__(self, real, reads):
        self._real, self._reads = real, reads

    def get(self, name):
        self._reads.note(f"signals.{name}")
        return self._real.get(name)


class _LazyMetaphors(Mapping):
    def __init__(self, scene):
        self._scene = scene

    def __getitem__(self, name):
        scene = self._scene
        return strengths_of(scene.snapshot, scene.is_stale, {name: METAPHORS[name]})[name]

    def __iter__(self):
        return (name for name in METAPHORS if name in self)

    def __len__(self):
        return sum(1 for _ in self)


class _LazyMood:
    def __init__(self, snapshot):
        self._snapshot = snapshot

    def __getattr__(self, axis):
        return getattr(self._snapshot.pad, axis) or 0.0

    def __iter__(self):
        return iter([getattr(self, axis) for axis in Mood._fields])


# A value that one effect has cached would be read by the next unseen.
_Forgetful = type(
    "Forgetful",
    (Scene,),
    {
        name: property(member.func, lambda *_: None)
        for name, member in vars(Scene).items()
        if isinstance(member, cached_property) and name not in _TRACED
    }
    | {
        "mood": property(lambda scene: _LazyMood(scene.snapshot)),
        "metaphors": property(_LazyMetaphors, lambda *_: None),
    },
)
