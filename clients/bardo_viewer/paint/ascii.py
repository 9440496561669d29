"""A canvas in ASCII alone, cell for cell."""

import re
import unicodedata

import numpy as np

from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import SPACE, WIDE, Canvas
from bardo_viewer.paint.typeset import FIRST_CLUSTER, TAIL

UNKNOWN = "?"
_LOOKALIKES = {
    # Only a negative marker may be a tilde. In text one means "about", so it goes with ≈:
    # as a dash it would turn ~3% into -3%.
    "~": "∿",
    "=": "≈~≃≅≡∼▄",
    "*": "✦★●•∗▆⁕✶",
    "+": "✧†‡☆±▒▅",
    "#": "◆█■▉▊▋≠▛▜▙▟▚▞",
    "o": "◇○◦◯□▫øοо◌",
    "@": "◉",
    "O": "◎ΦØΟОΘ",
    "P": "¶",
    "Q": "⌀∅",
    "^": "◊▴▲△↑⇑∧",
    "v": "▾▼▽↓⇓✓✔∨√",
    ">": "▸▶▷→⇒›»≥⟩❯",
    "<": "◂◀◁←⇐‹«≤⟨❮",
    "%": "▓▇",
    ":": "░⋮",
    ".": "·∙…⋅▪⋯。",
    "'": "˙°˚‘’′´▘▝",
    '"': "“”„″▀▔",
    "-": "–—‐‑‒―−▃↔",
    "_": "▁",
    ",": "▂‚、▖▗",
    "|": "▌▐▍▎▏▕¦↕‖",
    "/": "╱÷⁄↗↙",
    "\\": "╲↘↖",
    "X": "╳☠",
    "x": "×✗✘✕",
    "!": "⚠⚡¡",
    "[": "⌈⌊「",
    "]": "⌋⌉」",
    "(": "◐◖",
    ")": "◑◗",
    "a": "æα",
    "A": "Æ",
    "b": "β",
    "d": "đðδ",
    "D": "ĐÐΔ",
    "E": "€",
    "i": "ı",
    "l": "łλℓ",
    "L": "Ł£",
    "s": "ßσ",
    "u": "µμ",
    "Y": "¥",
    # What formulas need.
    "S": "Σ∑",
    "e": "ε∈",
    "c": "⊆⊂",
    "g": "γ",
    "y": "ψ",
    "k": "κ",
    "n": "ην",
    "p": "π",
    "r": "ρ",
    "t": "τθ",
    "w": "ω",
    "G": "Γ",
    **{str(digit): chr(ord("₀") + digit) for digit in range(10)},
}
_CHOSEN = {glyph: plain for plain, glyphs in _LOOKALIKES.items() for glyph in glyphs}
# Across, down, and where lines meet.
_LINES = {"dashed": ".:+", "heavy dashed": "*!#", "single": "-|+", "double": "=H+", "heavy": "###"}

# For text that is yet to be laid out, and so need not keep its width.
_SPELLINGS = {
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεηθκμνπρστφψω"},
    **{"λ": "lambda", "Γ": "Gamma", "Δ": "Delta", "Σ": "Sigma", "Φ": "Phi"},
    **{"²": "^2", "³": "^3", "ᵀ": "^T", "ᵢ": "_i", "ⱼ": "_j", "ₖ": "_k", "ₑ": "_e"},
    **{"½": "1/2", "∞": "inf", "√": "sqrt", "⊙": "(*)", "·": "*", "±": "+/-", "‖": "||"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "approx.", "⊆": "within", "∈": "in"},
    **{"→": "->", "←": "<-"},
}
_TO_SPELL = re.compile(f"[{''.join(_SPELLINGS)}]")

# Filled as code points are met; 0 is one that has not been.
_table = np.zeros(0x110000, np.uint8)
_table[TAIL] = ord(UNKNOWN)


def to_ascii(canvas: Canvas) -> Canvas:
    """The canvas given is left as it is."""
    plain = canvas.copy()
    codes = plain.glyph
    for code, cluster in canvas.clusters.items():
        codes[codes == code] = ord(_stand_in(cluster[0]).replace("~", "="))
    codes[codes >= FIRST_CLUSTER] = TAIL
    found = _table.take(codes)
    if not found.all():
        for code in set(codes[found == 0].tolist()):
            _table[code] = ord(_stand_in(chr(code)))
        found = _table.take(codes)
    if canvas.has_wide:
        # A fullwidth letter is that letter and a space.
        found[:, 1:][(codes[:, 1:] == TAIL) & (found[:, :-1] != ord(UNKNOWN))] = SPACE
        plain.style &= ~np.uint32(WIDE)
    codes[:], plain.clusters, plain.wide_codes = found, {}, set()
    return plain


def spell(text: str) -> str:
    """Write mathematics out, where one cell would lose it or make ≤ into <."""

    def spelt(found: re.Match[str]) -> str:
        word = _SPELLINGS[found[0]]
        before = text[: found.start()]
        after = text[found.end() :]
        is_joined = before[-1:].isalnum() and before[-1] not in _SPELLINGS and word[0].isalpha()
        runs_on = word[-1].isalnum() and _SPELLINGS.get(after[:1], after)[:1].isalpha()
        return (" " if is_joined else "") + word + (" " if runs_on else "")

    return _TO_SPELL.sub(spelt, text)


def _stand_in(glyph: str) -> str:
    if glyph in _CHOSEN:
        return _CHOSEN[glyph]
    if " " <= glyph < "~":
        return glyph
    if 0 <= ord(glyph) - braille.BLANK < 256:
        return _dots(ord(glyph) - braille.BLANK)
    name = unicodedata.name(glyph, "")
    if name.startswith("BOX DRAWINGS"):
        return _line(set(name.split()))
    if name.startswith("QUADRANT"):
        return "#" if "AND" in name else "'" if "UPPER" in name else "."
    kind, (base, *marks) = unicodedata.category(glyph), list(unicodedata.normalize("NFKD", glyph))
    # Only letters lose their marks, or ∉ would become ∈; and 10² must not become 102.
    if base != glyph and kind != "No" and all(map(unicodedata.combining, marks)):
        return _stand_in(base) if kind[0] == "L" or not marks else UNKNOWN
    if kind == "Nd":
        return str(unicodedata.digit(glyph))
    return {"Zs": " ", "Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"'}.get(kind, UNKNOWN)


def _line(words: set[str]) -> str:
    if "DASH" in words:
        kind = "heavy dashed" if "HEAVY" in words else "dashed"
    else:
        kind = "heavy" if "HEAVY" in words else "double" if "DOUBLE" in words else "single"
    across, down = words & {"HORIZONTAL", "LEFT", "RIGHT"}, words & {"VERTICAL", "UP", "DOWN"}
    return _LINES[kind][2 if across and down else 1 if down else 0]


def _dots(bits: int) -> str:
    """Give as much ink as the dots have, where they have it."""
    rows, columns = np.nonzero(braille.DOT_BITS & bits)
    count = len(rows)
    if count == 0 or count > 4:
        return " ....*%##"[count]
    height = np.ptp(rows) + 1
    middle = rows.mean()
    if count == 1:
        return "''.."[rows[0]]
    if np.ptp(columns) == 0:
        return "|" if count > 2 else ":" if height > 2 else "':,"[int(middle)]
    if height <= 2 and count == 2:
        return '"---.._'[int(middle * 2)]
    if height <= 2:
        return '"=o'[rows.min()]
    left, right = rows[columns == 0], rows[columns == 1]
    if count == 4 and len(left) == 2 and (left.min() > right.max() or right.min() > left.max()):
        return "/" if left.min() > right.max() else "\\"
    return ":;+"[count - 2]
