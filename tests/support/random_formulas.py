"""Seeded formulas and relations, rich in what misleads a computer algebra system."""

from contextlib import suppress
from fractions import Fraction as F

from independent import Undefined, Unsure, value

PI = ("pi",)
_SMALL = [
    F(x) for x in ("0", "1", "1", "2", "2", "3", "1/2", "-1", "6", "0.3", "-1/2", "3/2", "4", "1/3", "77")
]
_AWKWARD = [
    *(F(x) for x in ("1e-30", "1e30", "1.000001", "0.999999999999", "1.5707963", "3.14159265358979323846")),
    PI,
    ("e",),
    ("acosh", F("1.000001")),
    ("log", ("tanh", F(10))),
    ("sec", F("1.5707963")),
    ("add", ("erf", F(7)), F(-1)),
    ("add", PI, F("-3.14159265358979323846")),
    ("add", ("exp", ("mul", PI, ("sqrt", F(163)))), F(-262537412640768744)),
    ("log2", F(2**100 + 1)),
    ("sin", F(355)),
    ("sqrt", F(2)),
]
_COMMON = "neg inv exp log sqrt sin cos abs sign floor ceil"
_RARE = (
    "tan cot sec csc asin acos atan sinh cosh tanh asinh acosh atanh erf erfc gamma factorial factorial2 log2"
)
_UNARY = _COMMON.split() * 3 + _RARE.split()
_BINARY = ["add"] * 7 + ["mul"] * 6 + ["pow"] * 4 + ["max", "min", "binomial", "root", "besseli", "logb"]

# Each domain, with points of it.
_REALS = [F(x) for x in (0, 1, -1, 2, -2, 3, 4, -5, 77, "1/2", "-1/2", "7/3", "-7/3", "1e-9", "-1e-9")]
_REALS += [F(x) for x in ("0.3", "0.999", "1.001", "3.14", "3.15", "6.5")]
_WHOLE = [F(x) for x in (*range(-7, 14), 77)]
DOMAINS = {
    "real": _REALS,
    "real in (0, inf)": [x for x in _REALS if x > 0],
    "real in [0, inf)": [x for x in _REALS if x >= 0],
    "real in [1, inf)": [x for x in _REALS if x >= 1],
    "real in (-inf, 0]": [x for x in _REALS if x <= 0],
    "real in [0, 1]": [x for x in _REALS if 0 <= x <= 1],
    "real in (0, 1)": [x for x in _REALS if 0 < x < 1],
    "real in [-1, 1]": [x for x in _REALS if -1 <= x <= 1],
    "real in [0, pi]": [*(x for x in _REALS if 0 <= x <= 3.141), PI, ("mul", PI, F(1, 2))],
    "real in (-2, 4]": [x for x in _REALS if -2 < x <= 4],
    "integer": _WHOLE,
    "integer in [0, inf)": [x for x in _WHOLE if x >= 0],
    "integer in [1, inf)": [x for x in _WHOLE if x >= 1],
    "integer in [-3, 9]": [x for x in _WHOLE if -3 <= x <= 9],
    "even in [0, inf)": [x for x in _WHOLE if x >= 0 and x % 2 == 0],
    "odd": [x for x in _WHOLE if x % 2],
}


def formula(random, names, depth):
    if depth == 0 or random.random() < 0.12:
        kind = random.random()
        return random.choice(names if kind < 0.55 and names else _SMALL if kind < 0.87 else _AWKWARD)
    if random.random() < 0.45:
        return random.choice(_UNARY), formula(random, names, depth - 1)
    head = random.choice(_BINARY)
    return (
        head,
        formula(random, names, depth - 1),
        formula(random, names, depth - 1 if head in ("add", "mul") else 0),
    )


def _tempting(random, a, b):
    """Two formulas that are equal for some values, or look it."""
    half, turn = ("mul", a, F(1, 2)), ("mul", PI, a)
    return random.choice(
        [
            (("sqrt", ("pow", a, F(2))), random.choice([a, ("abs", a)])),
            (("sqrt", ("mul", a, b)), ("mul", ("sqrt", ("abs", a)), ("sqrt", ("abs", b)))),
            (("sqrt", ("mul", a, a, b)), ("mul", a, ("sqrt", b))),
            (("pow", ("sqrt", a), F(2)), a),
            (("log", ("mul", a, b)), ("add", ("log", a), ("log", b))),
            (("log", ("pow", a, F(2))), ("mul", F(2), ("log", random.choice([a, ("abs", a)])))),
            (("pow", ("pow", a, b), F(1, 2)), ("pow", a, ("mul", b, F(1, 2)))),
            (("pow", a, ("add", b, F(1))), ("mul", a, ("pow", a, b))),
            (("pow", ("neg", a), b), ("mul", ("pow", F(-1), b), ("pow", a, b))),
            (("exp", ("mul", b, ("log", a))), ("pow", a, b)),
            (("mul", a, ("inv", a)), F(1)),
            (
                (random.choice(["floor", "ceil"]), ("mul", a, random.choice(_SMALL))),
                ("mul", a, random.choice(_SMALL)),
            ),
            (("floor", ("add", a, b)), ("add", ("floor", a), b)),
            (("add", ("floor", half), ("ceil", half)), a),
            (("floor", half), half),
            (("acos", ("cos", a)), a),
            (("asin", ("sin", a)), a),
            (("atan", ("tan", a)), a),
            (("sin", ("acos", a)), ("sqrt", ("add", F(1), ("neg", ("mul", a, a))))),
            (("sqrt", ("add", F(1), ("neg", ("pow", ("cos", a), F(2))))), ("sin", a)),
            (("cos", turn), ("pow", F(-1), a)),
            (("sin", ("mul", turn, random.choice(_SMALL))), random.choice([F(0), F(1), ("sin", turn)])),
            (("cos", ("add", turn, b)), ("mul", ("cos", turn), ("cos", b))),
            (("gamma", ("add", a, F(1))), ("mul", a, ("gamma", a))),
            (("mul", ("gamma", a), ("gamma", ("add", F(1), ("neg", a))), ("sin", turn)), PI),
            (("mul", ("factorial2", a), ("factorial2", ("add", a, F(-1)))), ("factorial", a)),
            (("binomial", a, b), ("binomial", a, ("add", a, ("neg", b)))),
            (("mul", ("sign", a), a), random.choice([a, ("abs", a)])),
            (("sign", a), random.choice([F(1), F(0), ("sign", b)])),
            (("max", a, b), a),
            (("abs", ("mul", a, b)), ("mul", a, ("abs", b))),
        ]
    )


def relation(random):
    """A fact, and the domain of each of its names."""
    names = ["x", "y"][: random.choice([0, 1, 1, 1, 1, 2, 2])]
    domains = {name: random.choice(list(DOMAINS)) for name in names}
    kind = random.random()
    if kind < 0.45:
        sides = _tempting(random, *(formula(random, names, random.choice([0, 0, 1, 1, 2])) for _ in range(2)))
        return (random.choice(["=", "=", "=", "≤"]), *sides), domains
    side = formula(random, names, random.choice([1, 2, 2, 3]))
    other = formula(random, names, random.choice([0, 1])) if kind < 0.6 else random.choice([F(0), F(0), F(1)])
    sides = [side, other]
    with suppress(Undefined, Unsure):  # so that it holds at one point, at least
        sides.sort(key=lambda each: float(value(each, {name: DOMAINS[domains[name]][-1] for name in names})))
    return (random.choice(["<", "≤"]), *sides), domains


def points(random, domains, most=40):
    axes = {name: random.sample(DOMAINS[domain], len(DOMAINS[domain])) for name, domain in domains.items()}
    count = max(map(len, axes.values()), default=1)
    found = [{name: axis[i % len(axis)] for name, axis in axes.items()} for i in range(count)]
    return found + [
        {name: random.choice(axis) for name, axis in axes.items()} for _ in range(most * (len(axes) > 1))
    ]


def typed(node):
    """As a user might type it."""
    if isinstance(node, F):
        return str(node) if node >= 0 and node.denominator == 1 else f"({node})"
    if isinstance(node, str):
        return node
    head, *parts = node
    shown = list(map(typed, parts))
    joints = {"add": " + ", "mul": " * ", "=": " = ", "<": " < ", "≤": " <= "}
    if head in joints:
        joined = joints[head].join(shown)
        return joined if head in "=<≤" else f"({joined})"
    # The + keeps 1/Γ and a binomial over a number from being read by their own conventions.
    forms = {
        "pi": "pi",
        "e": "e",
        "neg": "(-{})",
        "inv": "(1/({} + 0))",
        "logb": "log({}, {})",
        "binomial": "binomial({}, {} + 0)",
    }
    if head == "pow":
        return f"(({shown[0]} + 0)^({shown[1]}))"
    return forms[head].format(*shown) if head in forms else f"{head}({', '.join(shown)})"
