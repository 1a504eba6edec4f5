"""What attributes and metadata promise, as LangRef defines it."""

import re
from functools import cache

from oracle.integers import Undefined

_LOCATIONS = ("argmem", "inaccessiblemem", "other")
_ACCESSES = {"none": (), "read": ("read",), "write": ("write",), "readwrite": ("read", "write")}
_FORBIDDEN = {"readonly": {"write"}, "writeonly": {"read"}, "readnone": {"read", "write"}}
ALL_EFFECTS = frozenset((location, access) for location in _LOCATIONS for access in ("read", "write"))


def constrained(value, width, attributes):
    """The value, or poison if it breaks one of the attributes."""
    if value is not None and not all(_holds(word, value, width) for word in attributes):
        value = None
    if value is None and any(word == "noundef" or word.startswith("dereferenceable(") for word in attributes):
        raise Undefined("poison where noundef is promised")
    return value


def _holds(word, value, width):
    match _parts(word):
        case ["nonnull"]:
            return value != 0
        case ["align", alignment]:
            return value % int(alignment) == 0
        case ["range", *bounds]:
            pairs = zip(map(int, bounds[::2]), map(int, bounds[1::2]), strict=True)
            return any((value - low) % 2**width < (high - low) % 2**width for low, high in pairs)
        case ["nofpclass", *classes]:
            return _float_classes(value).isdisjoint(classes)
    return True


@cache
def _parts(word):
    return re.findall(r"[-\w.]+", re.sub(r"\(i\d+ ", "(", word))


def _float_classes(value):
    sign, exponent, fraction = "pn"[value >> 31], value >> 23 & 255, value & 0x7FFFFF
    if exponent == 255 and fraction:
        return {"all", "nan", "qnan" if fraction >> 22 else "snan"}
    kind = "inf" if exponent == 255 else "norm" if exponent else "sub" if fraction else "zero"
    return {"all", kind, sign + kind}


def dereferenceable_bytes(attributes):
    return max(
        (int(_parts(word)[1]) for word in attributes if word.startswith("dereferenceable(")), default=0
    )


def allowed_effects(attributes):
    """The pairs of a location and an access that the attributes of a function or a call allow."""
    allowed = ALL_EFFECTS
    for word in attributes:
        if word.startswith("memory("):
            allowed &= _listed_effects(word)
        elif word == "speculatable":  # no effect but its result
            allowed &= _listed_effects("memory(read)")
    return allowed


@cache
def _listed_effects(word):
    listed = dict(re.findall(r"(?:(\w+): *)?(\w+)[,)]", word))
    default = listed.get("", "none")
    return {(place, access) for place in _LOCATIONS for access in _ACCESSES[listed.get(place, default)]}


def pointer_allows(attributes, access):
    return not any(access in _FORBIDDEN.get(word, ()) for word in attributes)
