#!/bin/sh
# Verifies or builds a Python environment for the worker. These are a specification's
# verification and installation commands.
#
#   environment.sh verify   FOLDER [REQUIREMENTS]
#   environment.sh install  FOLDER [REQUIREMENTS]
#   environment.sh settings FOLDER [REQUIREMENTS]
#
# An install leaves a complete environment as it is, since a run may be using it. So other pip
# settings need another folder. "settings" prints a checksum of those that apply, if there are any,
# for the caller to put in the folder's name.
#
# The interpreter is FOLDER/bin/python. Environments cannot be moved, so one is built in place,
# and counts only once its marker file, written last, lists what was asked for.
set -eu

PACKAGES='pyarrow grpcio protobuf pandas cloudpickle'
MODULES='pyarrow grpc google.protobuf pandas cloudpickle'
# pip's settings that take the place of the public index, and all that say which packages it gets.
OWN_INDEX='index[-_]url|no[-_]index'
FURTHER_INDEX='extra[-_]index[-_]url|find[-_]links'
SOURCES="$OWN_INDEX|$FURTHER_INDEX|constraint"

fail() {
  echo "$*" >&2
  exit 1
}

[ $# -eq 2 ] || [ $# -eq 3 ] || fail "Usage: environment.sh verify|install|settings FOLDER [REQUIREMENTS]"
action=$1 folder=${2%/} requirements=${3:-}
python=$folder/bin/python marker=$folder/udf-dispatch.complete
built_settings=$folder/udf-dispatch.settings
# Beside the folder, since a rebuild deletes that.
lock=$folder.lock log=$folder.log

without_logins() {
  LC_ALL=C sed 's|://[^/[:space:]]*@|://|g'
}

# Others may be able to read the marker but not the requirements.
contents() {
  echo "$PACKAGES"
  [ -z "$requirements" ] || without_logins <"$requirements"
}

has_modules() {
  # shellcheck disable=SC2086 # One word for each module.
  "$python" -I -c 'import importlib.util, sys
sys.exit(not all(importlib.util.find_spec(name) for name in sys.argv[1:]))' $MODULES
}

# Prints the requirements as conda's specifications, or fails if any is more than name and version.
plain_requirements() {
  [ -n "$requirements" ] || return 0
  plain=$(LC_ALL=C tr '\r' '\n' <"$requirements" |
    LC_ALL=C sed -E -e 's/(^|[[:space:]])#.*//' -e 's/[[:space:]]*([<>=!~,]|^|$)[[:space:]]*/\1/g' -e '/^$/d') &&
    ! printf '%s\n' "$plain" | grep -qvE '^([A-Za-z0-9][A-Za-z0-9._-]*([<>=!~][<>=!~,.*0-9a-z]*)?)?$' &&
    ! printf '%s\n' "$plain" | grep -qE '\.(whl|zip|tar|tar\.[a-z0-9]+|tgz)$' &&
    printf '%s\n' "$plain"
}

# A name can mean something else to conda-forge: its xxhash, h3 and graphviz are C libraries.
# Only micromamba can mistake a name, and it is given only plain requirements.
has_requirements() {
  wanted=$(plain_requirements) || return 0
  # shellcheck disable=SC2086 # One word for each requirement, and globbing is off.
  [ -z "$wanted" ] || "$python" -I -c 'import importlib.metadata, re, sys
names = [re.match(r"[\w.-]+", each)[0] for each in sys.argv[1:]]
missing = [name for name in names if not any(importlib.metadata.distributions(name=name))]
sys.exit("These Python packages are missing: " + ", ".join(missing) if missing else 0)' $wanted
}

# The files that pip reads its settings from. There may be no pip yet that could be asked.
pip_files() {
  [ "${PIP_CONFIG_FILE:-}" != /dev/null ] || return 0
  printf '%s\n' "${XDG_CONFIG_DIRS:-/etc/xdg}" | tr : '\n' | sed 's|$|/pip/pip.conf|'
  printf '%s\n' /etc/pip.conf "${PIP_CONFIG_FILE:-}" \
    "${HOME:-}/.pip/pip.conf" "${XDG_CONFIG_HOME:-${HOME:-}/.config}/pip/pip.conf" \
    '/Library/Application Support/pip/pip.conf' "${HOME:-}/Library/Application Support/pip/pip.conf"
}

# pip_settings NAMES: prints the variables and the files' entries that set one of these, which are
# a regular expression. An entry goes on in the indented lines that follow it.
pip_settings() {
  env | grep -iE "^PIP_($1)=." | LC_ALL=C sort
  pip_files | while read -r file; do
    [ ! -r "$file" ] || cat "$file"
    echo
  done | LC_ALL=C awk -v start="^[ \t]*(--)?($1)[ \t]*[=:]" '
    /^[ \t]*([#;]|$)/ { next }
    tolower($0) ~ start { wanted = 1; print; next }
    /^[^ \t]/ { wanted = 0 }
    wanted'
}

# Neither micromamba nor uv reads pip's settings. Each would fetch a public package in place of a
# private one of the same name.
pip_sets() {
  [ -n "$(pip_settings "$1")" ]
}

# micromamba takes the worker's own packages from conda-forge, whatever pip is set to.
settings_checksum() {
  if pip_sets "$SOURCES" && { [ -n "$requirements" ] || ! command -v micromamba >/dev/null; }; then
    pip_settings "$SOURCES" | without_logins | cksum | sed 's/[[:space:]].*//'
  fi
}

is_complete() {
  [ -f "$marker" ] && contents | cmp -s - "$marker" &&
    { has_modules && has_requirements; } 2>/dev/null
}

has_other_settings() {
  [ -f "$built_settings" ] && [ "$(cat "$built_settings")" != "$(settings_checksum)" ]
}

# Fails if the folder needs a build, and ends the script if the folder is for other settings.
is_ready() {
  is_complete || return
  ! has_other_settings ||
    fail "$folder was built with other pip settings. Name another folder, or delete this one while no run uses it."
}

# The kernel drops the lock when its last holder dies, so a killed build leaves nothing stale.
take_lock() {
  exec 9>>"$lock"
  if command -v flock >/dev/null; then
    flock 9
  else
    perl -e 'open(LOCK, ">>&=9") && flock(LOCK, 2) or die "Cannot lock: $!\n"'
  fi
}

create_with_micromamba() {
  rm -rf "$folder"
  micromamba create --yes --prefix "$folder" --override-channels --channel conda-forge \
    'python>=3.10' pip "$@"
}

# Asks pip with a path that holds nothing in place of the public index. Any answer but "none" counts as yes.
is_in_further_index() {
  ! run_pip install --dry-run --no-deps --ignore-installed --index-url file:///dev/null/ \
    "${1%%[<>=!~]*}" 2>&1 | grep -q 'from versions: none'
}

# Takes from conda-forge each requirement that pip's further indexes do not have. pip adds the
# rest, and applies its constraints.
# shellcheck disable=SC2086 # One word for each package, and globbing is off.
take_from_conda() {
  extras=$(plain_requirements) || return
  if pip_sets "$FURTHER_INDEX"; then
    create_with_micromamba $PACKAGES || return
    extras=$(for each in $extras; do is_in_further_index "$each" || echo "$each"; done)
  fi
  create_with_micromamba $PACKAGES $extras || return
  ! pip_sets "$SOURCES" || install_with_pip || return
  has_requirements
}

# With -I, a package on PYTHONPATH or in the user's own folder does not count as installed.
# Debian's Python may lack ensurepip. Then its own pip can still serve the environment.
run_pip() {
  if [ -e "$folder/bin/pip3" ] || "$python" -I -m ensurepip >&2; then
    "$python" -I -m pip "$@"
  else
    python3 -I -m pip --python "$python" "$@"
  fi
}

# Our packages get a command of their own, since one hash makes pip demand hashes for all.
# They may not change the version of anything that the requirements have brought.
# shellcheck disable=SC2086 # One word for each package, and globbing is off.
install_with_pip() {
  [ -z "$requirements" ] || run_pip install --no-user --requirement "$requirements" || return
  has_modules || {
    run_pip list --format=freeze >"$folder/udf-dispatch.pins" &&
      run_pip install --no-user --constraint "$folder/udf-dispatch.pins" $PACKAGES
  }
}

# shellcheck disable=SC2086 # One word for each package, and globbing is off.
build() {
  case $1 in
    micromamba)
      if [ -z "$requirements" ]; then
        create_with_micromamba $PACKAGES
      elif pip_sets "$OWN_INDEX" || ! take_from_conda; then
        create_with_micromamba $PACKAGES && install_with_pip
      fi
      ;;
    uv)
      uv venv --no-project --python '>=3.10' "$folder" || return
      if pip_sets "$SOURCES"; then
        install_with_pip
      else
        # Without --reinstall, uv takes a local project from its cache though its code has changed.
        uv pip install --python "$python" $PACKAGES ${requirements:+--reinstall --requirement "$requirements"}
      fi
      ;;
    pip)
      python3 -c 'import sys; sys.exit(sys.version_info < (3, 10) and "python3 is older than 3.10.")' &&
        python3 -m venv "$folder" && install_with_pip
      ;;
  esac
}

choose_installer() {
  if command -v micromamba >/dev/null; then
    echo micromamba
  elif command -v uv >/dev/null; then
    echo uv
  elif command -v python3 >/dev/null; then
    echo pip
  else
    fail "There is nothing to build a Python environment with. Install micromamba, uv or Python 3.10+."
  fi
}

install() {
  ! is_ready || return 0
  installer=$(choose_installer)
  # Only a folder that this script began, as its lock file shows, is ever deleted.
  [ ! -e "$folder" ] || [ -e "$lock" ] || fail "$folder exists, and is not ours. Name a new folder."
  parent=$(dirname "$folder")
  if ! mkdir -p "$parent" 2>/dev/null || [ ! -w "$parent" ]; then
    fail "Cannot write in $parent. Choose another place, as udf does with XDG_CACHE_HOME, or use an interpreter that has the packages."
  fi
  echo "Building a Python environment with $installer in $folder. This happens once, and takes a minute or so..."
  take_lock
  if is_ready; then
    return
  fi
  rm -rf "$folder"
  if ! { build "$installer" && has_modules && has_requirements; } >"$log" 2>&1 </dev/null; then
    tail -n 30 "$log" >&2
    fail "The environment could not be built. The whole log is in $log"
  fi
  settings_checksum >"$built_settings"
  contents >"$marker"
}

set -f
[ -z "$requirements" ] || [ -r "$requirements" ] || fail "Cannot read $requirements"
case $action in
  verify) is_ready ;;
  settings) settings_checksum ;;
  install) install ;;
  *) fail "Unknown action: $action" ;;
esac
