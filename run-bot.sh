#!/usr/bin/env bash
# Installs whatever is missing, then runs `dayward ARGS`. With no arguments: the bot, or its set-up.
# `./run-bot.sh test [PYTEST ARGS]` runs the tests instead.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv
# Compiled modules halve the time to start, and launchd's PATH lacks the usual places.
unset PYTHONDONTWRITEBYTECODE
PATH=$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin

find_uv() {
    uv=$root/.tools/bin/uv
    [ -x "$uv" ] && return
    if uv --version >/dev/null 2>&1; then uv=uv; return; fi
    echo "Installing uv into .tools"
    # Run from /, because inside the checkout pyenv would insist on a Python 3.13 that may not be there yet.
    if (cd / && python3 -m venv "$root/.tools") && "$root/.tools/bin/pip" install --quiet uv; then return; fi
    rm -rf "$root/.tools"
    curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL=$root/.tools/bin sh
}

install() {
    # onnxruntime has no build for other Macs, and the installer would only say that it finds no solution.
    if [ "$(uname -s)" = Darwin ] && { [ "$(uname -m)" != arm64 ] || [ "$(sw_vers -productVersion | cut -d. -f1)" -lt 14 ]; }; then
        echo "Dayward needs macOS 14 or later on Apple silicon, and a terminal that does not run under Rosetta."
        exit 1
    fi
    find_uv
    echo "Installing Dayward's packages. The first time, this takes a few minutes."
    cd "$root"
    "$venv/bin/python" -c '' 2>/dev/null || "$uv" venv --quiet --clear "$venv"
    "$uv" pip install --quiet --compile-bytecode --python "$venv" --constraints constraints.txt --editable ".[speech,work]" "$@"
}

# The stamp changes with the dependencies and with the checkout's place.
stamp=$({ echo "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
ensure() {
    local mark=$venv/.$1-installed
    shift
    [ -x "$venv/bin/python" ] && [ "$(cat "$mark" 2>/dev/null)" = "$stamp" ] && return
    (install "$@") >&2 </dev/null
    echo "$stamp" >"$mark"
}

if [ "${1-}" = test ]; then
    shift
    ensure tests --group dev
    cd "$root"
    exec "$venv/bin/python" -m pytest "$@"
fi

ensure dayward
if [ -f "$root/.env" ]; then export DAYWARD_ENV_FILE=${DAYWARD_ENV_FILE:-$root/.env}; fi
[ $# -gt 0 ] || set -- start
exec "$venv/bin/dayward" "$@"
