# shellcheck shell=sh
# Ends a host's workers when the host dies.
#
# The host writes this text to the shell's stdin, and then calls these functions the same way.
# However the host ends, the system closes that pipe, and the shell exits through end_all.
#
#   $2  the name of the variable that marks the host's processes
#   $3  proc or ps: where to look for it

mark=$2
table=$3
groups=' '

watch() {
  groups="$groups$1 "
}

forget() {
  case $groups in
    *" $1 "*) groups="${groups%% "$1" *} ${groups#* "$1" }" ;;
  esac
}

# signal NAME GROUP
signal() {
  kill "-$1" "-$2"
}

quit() {
  trap - EXIT
  exit 0
}

# Finds those that have left their group, or that the host had no time to report.
marked() {
  if [ "$table" = proc ]; then
    # Not -F, with which BusyBox stops at the first NUL. The mark has no special character.
    grep -ls "$mark=" /proc/[0-9]*/environ | cut -d/ -f3
  else
    ps axeww -o pid= -o command= | awk -v mark="$mark" 'index($0, mark "=") { print $1 }'
  fi
}

# Prints the id, the parent and the group of each process.
processes() {
  if [ "$table" = proc ]; then
    cat /proc/[0-9]*/stat | sed 's/ (.*) . / /'
  else
    ps ax -o pid= -o ppid= -o pgid=
  fi
}

# Prints the groups that descendants have founded. Their members may have lost the mark.
new_groups() {
  processes | awk -v groups="$groups" '
    { parent[$1] = $2; group[$1] = $3; if (index(groups, " " $3 " ")) ours[$1] = 1 }
    END {
      do {
        grew = 0
        for (pid in parent) {
          if (!(pid in ours) && ((parent[pid] in ours) || (group[pid] in ours))) {
            ours[pid] = grew = 1
            if (group[pid] == pid) print pid
          }
        }
      } while (grew)
    }'
}

# Succeeds if there was anything to signal. An empty group's id may be reused, so it is forgotten.
signal_groups() {
  status=1
  for group in $groups; do
    if signal "$1" "$group"; then status=0; else forget "$group"; fi
  done
  return $status
}

signal_marked() {
  status=1
  for pid in $(marked); do
    kill "-$1" "$pid" && status=0
  done
  return $status
}

# end FUNCTION
end() {
  "$1" TERM
  "$1" CONT
  sleep 1
  # A process may fork while it is being found.
  for _ in 1 2 3 4 5; do
    "$1" KILL || break
  done
}

# Side by side, because reading the environment of a stuck process can block.
end_all() {
  # Before any signal, since a process cannot be found by a parent that has ended.
  for group in $(new_groups); do
    watch "$group"
  done
  end signal_marked &
  end signal_groups
  wait
}

# What is meant for the host, or for all of a user's processes, must not get here first.
trap '' HUP INT QUIT TERM
trap end_all EXIT
