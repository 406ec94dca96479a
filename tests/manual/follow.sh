# shellcheck shell=bash
# Runs the commands of the manual as they are written, but with absolute paths moved below $root.
# A PART of the manual is a page, such as slurm.md, or one of its sections: 'slurm.md#3. Switch'.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
root=$scratch/root
mkdir -p "$root/tmp"

# Nothing reaches this machine's own packages, daemons or clusters. A test brings its stand-ins.
sudo() { "$@"; }
for program in apt apt-get aws chown dnf dpkg ldconfig pbsfs pbsnodes qmgr qstat rpm systemctl; do
  eval "$program() { echo 'there is no stand-in for $program' >&2; return 1; }"
done
[[ ${in_private_slurm:-} ]] || export SLURM_CONF=/dev/null
[[ ${RUNORDER_STAND_IN:-} ]] || export PBS_CONF_FILE=/dev/null

# provide PATH TARGET: what the manual finds at PATH is TARGET.
provide() { mkdir -p "$root${1%/*}" && ln -s "$2" "$root$1"; }

# Each line of each code block, with continued lines joined, as PAGE#SECTION, language and text.
block_lines() {
  awk -v OFS='\t' '
    FNR == 1               { page = FILENAME; sub(/.*\//, "", page) }
    sub(/^ *(```|~~~)/, "") { inside = !inside; language = $0 == "" ? "none" : $0; next }
    !inside                { if (sub(/^#+ /, "")) section = $0; next }
    sub(/\\$/, "")         { begun = begun $0; next }
                           { print page "#" section, language, begun $0; begun = "" }
  ' "$project/README.md" "$project"/docs/*.md
}

# Keeps the lines of block_lines that belong to PART.
within() { awk -F'\t' -v part="$1" '$1 == part || index($1, part "#") == 1'; }

# text_of PART LANGUAGE
text_of() {
  block_lines | within "$1" | awk -F'\t' -v language="$2" '$2 == language' | cut -f3- |
    sed -E "s,(^|[ =\"'<>])/([a-z]),\1$root/\2,g"
}

excuses() { sed -E '/^(#|$| )/d' "$project/tests/manual/not_run.txt"; }
without_excused() { grep -vFf <(excuses) || true; }

# Runs each line of the text, until one fails.
run_lines() (
  mapfile -t lines <<<"$1"
  for line in "${lines[@]}"; do
    eval "$line" || fail "the manual's command: $line"
  done
)

# follow PART [LANGUAGE]: runs its `sh` blocks, or its `console` ones, which must print what they show.
follow() {
  local text
  text=$(text_of "$1" "${2:-sh}" | without_excused)
  if [[ -z $text ]]; then
    echo "the manual has no commands in $1" >&2
    return 1
  elif [[ ${2:-} == console ]]; then
    diff <(grep -v '^\$ ' <<<"$text") <(run_lines "$(sed -n 's/^\$ //p' <<<"$text")" 2>&1)
  else
    run_lines "$text"
  fi
}
