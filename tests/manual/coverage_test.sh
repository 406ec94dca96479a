#!/usr/bin/env bash
# Each command in the manual's code blocks is followed by a test, or else is in not_run.txt.
# shellcheck source=tests/manual/follow.sh
source "$(dirname "$0")/follow.sh"

block_lines >all
while read -r excuse; do
  grep -qF -- "$excuse" all || fail "not_run.txt has \"$excuse\", which the manual does not"
done < <(excuses)

# A block with any other label, or with none, counts as commands.
awk -F'\t' '$2 !~ /^(c|cmake|ini|json|libconfig|text)$/' all | without_excused >commands

sed -nE "/^ *#/d; s/.*follow '([^']+)'( (console))?.*/\1\t\3/p" "$project"/tests/{install,manual}/*.sh |
  while IFS=$'\t' read -r part language; do
    within "$part" <commands | awk -F'\t' -v language="${language:-sh}" '$2 == language'
  done >followed

if grep -vxFf followed commands; then
  fail 'no test runs these. Label their block "sh", and have a script in tests/manual follow it;' \
    'or label it "text" if it holds no commands.'
fi
