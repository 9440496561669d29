"""A mechanism bends the Spectre's style with this."""

from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.emotion_styles import EmotionStyle
from bardo_viewer.paint.caching import cached


def style_toward(manner: EmotionStyle, share: float, **wanted: float) -> EmotionStyle:
    return _toward(manner, coarse(share, 32), **wanted)


@cached(8)
def _toward(manner: EmotionStyle, share: float, **wanted: float) -> EmotionStyle:
    own = manner._asdict()
    return manner._replace(**{n: own[n] + (value - own[n]) * share for n, value in wanted.items()})
