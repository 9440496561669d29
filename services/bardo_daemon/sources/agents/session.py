"""A session's own file, its sub-agents' files and its hooks are merged in the order of time."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from bardo_daemon.sources.agents.followed_file import FollowedFile
from bardo_daemon.transcripts.event_builder import Step
from bardo_daemon.transcripts.hooks import Hook, HookTranslator
from bardo_proto.events import runs


class Due(NamedTuple):
    """This step is the next to be sent. It comes from a file, or else from a hook."""

    step: Step
    file: FollowedFile | None = None


class FollowedSession:
    """A session gives its steps when asked, and says when it will next have some."""

    def __init__(self, opening: str | None, is_fork: bool) -> None:
        self.opening = opening
        self.is_fork = is_fork
        self.files: dict[str, FollowedFile] = {}
        self.changed_at = 0.0
        self._hooks: deque[tuple[str, Hook]] = deque()
        self._translator = HookTranslator()
        # A hook can overtake the lines that were written before it. It is then told again.
        self._last_hook: tuple[str, Hook] | None = None

    def hear(self, key: str, hook: Hook) -> None:
        self._hooks.append((key, hook))
        self.changed_at = max(self.changed_at, hook.time)

    @property
    def has_hooks(self) -> bool:
        return bool(self._hooks)

    @property
    def unsettled(self) -> list[FollowedFile]:
        return [file for file in self.files.values() if not file.is_settled or file.steps]

    def due(self, now: float) -> Iterator[Due | None]:
        """Yield until all is read. None is only a breath, after which the caller may leave."""
        while True:
            files = self.unsettled
            for one in files:
                while not one.steps:
                    one.read_on(now)
                    if one.steps or not one.is_behind:
                        break
                    yield None
            file = min((f for f in files if f.steps), key=lambda f: f.steps[0].time, default=None)
            if self._hooks and (file is None or self._hooks[0][1].time < file.steps[0].time):
                yield from self._tell(*self._hooks.popleft())
            elif file:
                yield Due(self._take(file), file)
            else:
                return

    def _take(self, file: FollowedFile) -> Step:
        step = file.steps.popleft()
        if self._last_hook and file.is_settled:
            # An ending that is only inferred from silence yields to what a hook has said since.
            is_ending = isinstance(step.event, runs.RunEnded) and not step.event.agent
            if is_ending and step.time <= self._last_hook[1].time:
                step = step._replace(key=f"{step.key}/overruled", event=runs.RunUpdated())
        elif self._last_hook:
            key, hook = self._last_hook
            self._last_hook = None
            if step.time <= hook.time:
                self._hooks.appendleft((f"{key.partition('/')[0]}/{step.key}", hook))
        self._translator.note(step)
        return step

    def _tell(self, key: str, hook: Hook) -> Iterator[Due]:
        if event := self._translator.event_of(hook):
            if hook.event != "StatusLine":
                self._last_hook = key, hook
            yield Due(Step(key, hook.time, hook.speaker, event))
