"""Made-up text in many scripts, rich in dots, accents and punctuation."""

SCRIPTS = {
    "latin": 52,
    "accented": 14,
    "vietnamese": 3,
    "greek": 2,
    "cyrillic": 3,
    "hebrew": 8,
    "arabic": 8,
    "devanagari": 3,
    "thai": 2,
    "tamil": 1,
    "chinese": 4,
}


def _span(first, last):
    return "".join(map(chr, range(first, last + 1)))


# Letters, and what may follow each.
_SYLLABLES = {
    "vietnamese": ("bcdđghklmnprstv", ["aeiouệởịạọụậộảủĩíìăâưẹợ"]),
    "greek": ("βγδθκλμνπρστφχ", ["αεηιουωἀἐἰὀᾶῶῆίέόϊᾳῳἄὑ"]),
    "cyrillic": ("бвгджзклмнпрстй", ["аеиоуыяёї"]),
    "hebrew": (_span(0x5D0, 0x5EA), ["\u05bc", _span(0x5B0, 0x5B9) + "\u05b4\u05b4\u05bb\u05b0"]),
    "arabic": ("ابتثجحخدذرزسشضظعغفقكلمنهوية" + "بتني" * 2, [_span(0x64B, 0x652)]),
    "devanagari": (_span(0x915, 0x928) + "पबमयरलसहड़", ["ािीुूेैो्", "ंंँः"]),
    "thai": (_span(0xE01, 0xE23), ["ัิีุูํ", "่้่๊"]),
    "tamil": ("கஙசடணதநபமயரலவ", ["்்்ிுா"]),
    "chinese": ("点心小少的为办以寸太主然热漢字沙河冷六下不必のにいうがぎでぶぱシツジン、。・", []),
}
_SHORT = [
    "a",
    "in",
    "is",
    "it",
    "if",
    "of",
    "to",
    "the",
    "and",
    "i",
    "I",
    "j",
    "this",
    "with",
    "his",
    "its",
    "fit",
    "mix",
    "ill",
    "iii",
    "ii",
    "in",
    "it",
    "is",
]
_ABBREVIATIONS = [
    "i.e.",
    "e.g.",
    "Mr.",
    "No.",
    "p.",
    "vol.",
    "etc.",
    "U.S.A.",
    "J.",
    "ibid.",
    "fig.",
    "a.m.",
    "&",
    "-",
    "--",
    "*",
    "+",
    "=",
    "/",
    "%",
    "#",
    "@",
]
_WIDER = ["–", "—", "·", "•", "§", "°", "…", "†", "±", "÷", "×", "«", "»"]  # noqa: RUF001


def number(chance):
    def digits(most):
        return str(chance.randrange(10 ** chance.randint(1, most)))

    forms = [
        "{}",
        "{}.{}",
        "{}.{}",
        "{},{}",
        "{}:{}",
        "{}.{}.{}",
        "{}-{}",
        "${}.{}",
        "{}%",
        ".{}",
        "({})",
        "{}.",
    ]
    return chance.choice(forms).format(digits(3), digits(2), digits(2))


class Prose:
    """Words in one script, with one habit of punctuation."""

    def __init__(self, chance, words, script):
        self.chance, self.words, self.script = chance, words, script
        self.stops = chance.choice([0.1, 0.2, 0.4])
        # Old books and French ones set a space before tall punctuation.
        self.gap = " " * chance.choice([0, 0, 0, 1, 1, 2])
        self.pointed = chance.choice([0.15, 0.9, 0.9] if script in ("hebrew", "arabic") else [0.6])
        self.case = chance.weighted({str: 10, str.upper: 1.5, str.title: 1.5})

    def word(self):
        chance = self.chance
        if self.script in _SYLLABLES:
            letters, marks = _SYLLABLES[self.script]
            share = 1 if self.script in ("vietnamese", "greek", "cyrillic") else self.pointed
            return "".join(
                chance.choice(letters)
                + "".join(
                    chance.choice(kind)
                    for kind in marks
                    if chance.odds(share * (0.4 + 0.6 * (len(kind) > 4)))
                )
                for _ in range(chance.randint(1, 5))
            )
        word = chance.choice(_SHORT if chance.odds(0.4) else self.words)
        while self.script == "latin" and not word.isascii():
            word = chance.choice(self.words)
        return self.case(word)

    def token(self):
        chance, kind = self.chance, self.chance.random()
        latin = self.script in ("latin", "accented")
        if kind < 0.05:
            return number(chance)
        if kind < 0.09 and latin:
            return chance.choice(_ABBREVIATIONS + _WIDER * (self.script == "accented"))
        word = self.word()
        if not chance.odds(self.stops):
            return word
        if chance.odds(0.35):
            return word + self.gap + chance.choice(";;::!?")
        forms = ["{},", "{},", "{}.", "{}.", "{}. ", "{}...", "{} . . .", "{}.  .  .", "{}-"]
        return chance.choice(forms + ['"{}"', "'{}'", "({})", '{}."', "{}'s"] * latin).format(word)

    def line(self, letters):
        text = self.token()
        while len(text) < letters * (1.6 if self.script in _SYLLABLES else 1):
            text += " " + self.token()
        return text
