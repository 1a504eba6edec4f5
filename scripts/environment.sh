# Sourced by the scripts beside it. Sets $root and $venv, and defines `install_with`.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

fail() {
    echo "$0: $1" >&2
    exit 2
}

create_venv() {
    for python in ${PYTHON:+"$PYTHON"} python3 python python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv --clear "$venv" >&2 ||
                fail "cannot create $venv (Debian and Ubuntu need the package python3-venv)"
            echo "$root" >"$venv/made-for"
            return
        fi
    done
    fail "uniprove needs Python 3.11 or newer: put it on PATH, or name it in PYTHON"
}

# Installs the checkout with the extra $1, or none if that is empty, unless it is there and up to date.
# Everything goes to standard error, so that the output of a first run can be piped like any other.
install_with() {
    # A virtual environment does not survive a move.
    [ -x "$venv/bin/python" ] && [ "$(cat "$venv/made-for" 2>/dev/null)" = "$root" ] || create_venv
    for extra in "$1" dev; do
        cmp -s "$root/pyproject.toml" "$venv/installed.$extra" && return
    done
    echo "Installing uniprove${1:+[$1]} in $venv ..." >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}" \
        </dev/null >&2 || fail "pip could not install uniprove's dependencies"
    cp "$root/pyproject.toml" "$venv/installed.$1"
}
