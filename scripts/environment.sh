# Sourced by the other scripts. `prepare EXTRA...` makes .venv, installs Batten and those extras into it if anything
# changed, and puts it on PATH. Set PYTHON to choose the interpreter.

root=$(cd "$(dirname "$0")/.." && pwd)
venv="$root/.venv"
# Modules are byte-compiled when first imported, and most never are. Unless that is kept, every process does it again.
unset PYTHONDONTWRITEBYTECODE

prepare() {
  if [ ! -x "$venv/bin/pip" ]; then
    python=${PYTHON:-python3}
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
      echo "Batten needs Python 3.11 or later. Set PYTHON to one, such as PYTHON=python3.12." >&2
      exit 1
    }
    "$python" -m venv "$venv"
  fi
  PATH="$venv/bin:$PATH"
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
  for part in batten $*; do
    [ "$(cat "$venv/installed-$part" 2>/dev/null)" = "$wanted" ] && continue
    echo "Installing Batten's dependencies into .venv. This happens once." >&2
    extras=$(echo $* | tr ' ' ,)
    install_pinned --editable "$root${extras:+[$extras]}"
    for part in batten $*; do
      echo "$wanted" >"$venv/installed-$part"
    done
  done
}

# uv takes a fraction of pip's time, but does not read pip's settings. So pip does the work where those name another
# index, and wherever uv fails.
install_pinned() (
  cd "$root"
  if ! pip config list | grep '\.index-url=' >/dev/null && pip install --quiet --constraint constraints.txt uv; then
    uv pip install --quiet --python "$venv/bin/python" --constraint constraints.txt "$@" && exit
  fi
  pip install --quiet --no-compile --constraint constraints.txt "$@"
)

# As root on Debian, as in a container, the system's packages also bring the libraries that Chromium needs. The test
# behind a proxy is skipped where there is no nginx.
install_system_packages() {
  [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release || return 0
  missing=
  [ -x /usr/sbin/nginx ] || missing=nginx-light
  if [ -z "${BATTEN_TEST_CHROMIUM:-}" ] && ! command -v chromium-headless-shell >/dev/null; then
    missing="$missing chromium-headless-shell fonts-dejavu-core"
  fi
  [ -n "$missing" ] || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >/dev/null
}
