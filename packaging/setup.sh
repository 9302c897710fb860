# Sourced by run and test: installs whatever is missing, and does almost nothing once all is there.
# Expects $root. Defines $python and the functions below.

venv="$root/.venv"
python="$venv/bin/python"
RUN_PACKAGES="libportaudio2 libgl1 libegl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libx11-xcb1 libxkbcommon-x11-0
  libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
  libxcb-xkb1 fonts-dejavu-core fonts-sil-charis"

say() { echo "phonbench: $*" >&2; }

# need_packages NAME...: on Debian or Ubuntu, install those that are missing.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local name missing=() sudo=()
  for name in "$@"; do
    # Newer releases add t64 to some names.
    [[ $(dpkg-query -W -f='${Status}' "$name" "${name}t64" 2>/dev/null) == *"ok installed"* ]] || missing+=("$name")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing with apt: ${missing[*]}"
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  { ${sudo[@]+"${sudo[@]}"} apt-get update -qq || true; } >&2
  ${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    say "could not install them. Commands that need no window still work. Ask for: apt-get install ${missing[*]}"
}

# Print a Python of 3.11 or newer that can make a virtual environment.
find_python() {
  local name
  for name in python3 python3.11 python3.12 python3.13 python3.14 python; do
    if "$name" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return 0
    fi
  done
  return 1
}

make_venv() {
  local base
  find_python >/dev/null || need_packages python3 python3-venv
  find_python >/dev/null || need_packages python3.11 python3.11-venv
  base=$(find_python) || { say "needs Python 3.11 or newer, with its venv module"; exit 1; }
  say "installing Python packages into $venv"
  [ -x "$python" ] && "$python" -m pip --version >/dev/null 2>&1 || "$base" -m venv --clear "$venv"
  "$python" -m pip install --quiet --disable-pip-version-check -r "$root/packaging/requirements.txt" >&2
  "$python" -m pip install --quiet --disable-pip-version-check --no-deps --editable "$root" >&2
}

# Where there is no apt, say which libraries will not load.
name_what_is_missing() {
  "$python" -c 'import PySide6.QtWidgets' 2>&1 | tail -n 1 | sed 's/^/phonbench: the window needs a library: /' >&2 || true
  "$python" -c 'import sounddevice' 2>/dev/null || say "playback needs the PortAudio library"
  [ "$(uname)" != Linux ] || ldd "$venv"/lib/python*/site-packages/PySide6/Qt/plugins/platforms/libqxcb.so 2>/dev/null |
    sed -n 's/^[[:space:]]*\(.*\) => not found/phonbench: the window needs \1/p' >&2 || true
}

set_up() {
  local stamp="$venv/ready" made_for="" source stale=""
  [ -f "$stamp" ] && read -r made_for <"$stamp"
  for source in pyproject.toml packaging/requirements.txt packaging/setup.sh; do
    [ "$root/$source" -nt "$stamp" ] && stale=yes
  done
  if [ -n "$stale" ] || [ "$made_for" != "$root" ] || [ ! -x "$python" ]; then
    # shellcheck disable=SC2086
    need_packages $RUN_PACKAGES
    make_venv
    name_what_is_missing
    echo "$root" >"$stamp"
  fi
}
