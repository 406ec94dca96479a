#!/usr/bin/env bash
# usage: make_scdoc.sh TEMPLATE MARKDOWN [PROGRAM]
# Prints TEMPLATE, with @PAGE@ replaced by MARKDOWN as scdoc, and @COMMANDS@ by PROGRAM's help.
set -euo pipefail
template=$1 markdown=$2 program=${3:-}

# Markdown's inline forms. Code becomes bold, and a link its text.
inline() {
  # shellcheck disable=SC2016  # The backticks are Markdown's.
  sed -E -e 's/!?\[([^]]+)\]\([^)]+\)/\1/g' \
    -e 's/(^|[ (])\*\*([^* `][^*]*)\*\*/\1\2/g' \
    -e 's/[\\*_+]/\\&/g' \
    -e 's/`([^`]+)`/*\1*/g' \
    -e 's/^([][#;:|.]|-[^ ])/\\\1/' <<<"$1"
}

literal() { expand | sed -e 's/\\/\\\\/g' -e '1i ```' -e '$a ```'; }

# Sets `cells` from a row of a table.
split_row() {
  local row=${1#|}
  IFS='|' read -ra cells <<<"${row//\\|/$'\x01'}"
  cells=("${cells[@]//$'\x01'/|}")
  cells=("${cells[@]# }")
  cells=("${cells[@]% }")
}

# A terminal is too narrow for tables of prose, so each row becomes a term and its definition.
table_row() {
  local text='' column
  split_row "$1"
  for ((column = 1; column < ${#cells[@]}; ++column)); do
    [[ -n ${cells[column]// /} ]] || continue
    # The last column is the prose, and a cell that repeats its heading is a mark.
    if ((column < ${#headings[@]} - 1)) && [[ ${cells[column]} != "${headings[column]}" ]]; then
      text+="${headings[column]}: "
    fi
    text+="${cells[column]%.}. "
  done
  printf '%s\n\t%s\n\n' "$(inline "${cells[0]}")" "$(inline "${text% }")"
}

end_paragraph() {
  if [[ -n $paragraph ]]; then printf '%s\n\n' "$(inline "$paragraph")"; fi
  paragraph=''
}

page() {
  local line paragraph='' headings=() cells=()
  while read -r line; do
    case $line in
      '' | '#'* | '```'* | '|'* | '- '* | [0-9].\ *) end_paragraph ;;&
      '```'*)
        while IFS='' read -r code && [[ $code != *'```' ]]; do printf '%s\n' "$code"; done | literal
        echo
        ;;
      '' | '# '* | '<!--'*) headings=() ;;
      '## '*) printf '# %s\n\n' "$(tr -d '`' <<<"${line#* }" | tr '[:lower:]' '[:upper:]')" ;;
      '###'*) printf '## %s\n\n' "$(tr -d '`' <<<"${line#* }")" ;;
      '|--'* | '| --'* | '|:-'*) ;;
      '|'*)
        if ((${#headings[@]})); then table_row "$line"; else split_row "$line" && headings=("${cells[@]}"); fi
        ;;
      *) paragraph+="${paragraph:+ }$line" ;;
    esac
  done <"$markdown"
  end_paragraph
}

commands() {
  [[ -n $program ]] || return 0
  "$program" --help | sed -nE 's/^  ([a-z][a-z -]*): .*/\1/p' | while read -ra words; do
    printf '## %s\n\n' "${words[*]}"
    "$program" "${words[@]}" --help | literal
    echo
  done
}

while IFS='' read -r template_line; do
  case $template_line in
    @PAGE@) page ;;
    @COMMANDS@) commands ;;
    *) printf '%s\n' "$template_line" ;;
  esac
done <"$template"
