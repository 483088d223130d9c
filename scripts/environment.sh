# Sourced by the other scripts. `prepare EXTRAS` makes .venv, installs Batten into it if anything changed, and puts it
# on PATH. Set PYTHON to choose the interpreter.

root=$(cd "$(dirname "$0")/.." && pwd)

prepare() {
  venv="$root/.venv"
  if [ ! -x "$venv/bin/pip" ]; then
    python=${PYTHON:-python3}
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
      echo "Batten needs Python 3.11 or later. Set PYTHON to one, such as PYTHON=python3.12." >&2
      exit 1
    }
    "$python" -m venv "$venv"
  fi
  stamp="$venv/installed${1:+-$1}"
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
  if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    echo "Installing Batten's dependencies into .venv. This happens once." >&2
    "$venv/bin/pip" install --quiet --constraint "$root/constraints.txt" --editable "$root${1:+[$1]}"
    echo "$wanted" >"$stamp"
  fi
  PATH="$venv/bin:$PATH"
}
