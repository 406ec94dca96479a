#!/usr/bin/env bash
# The pages whose commands need no scheduler.
# shellcheck source=tests/manual/follow.sh
source "$(dirname "$0")/follow.sh"
ln -s "$project"/{conf,hooks,plugin} .
ln -s "$BUILT" build
PATH=$BUILT/bin:$PATH

quietly follow 'README.md' console
quietly follow 'writing-a-host.md' console

follow 'command.md' 2>warnings >/dev/null || fail "$(cat warnings)"
[[ ! -s warnings ]] || fail "command.md: $(cat warnings)"

text_of first-policy.md libconfig >site.conf
prints 'E2: needs 4 CPUs, 4 are free, but the compute reservation' follow 'first-policy.md'
for group in life:60.0%:6 matter:30.0%:3 earth:10.0%:1; do
  IFS=: read -r name part starts <<<"$group"
  grep -qE "^$name .* $part$" log || fail "$name does not come to $part: $(cat log)"
  [[ $(grep -cE " $name .* starts$" log) == "$starts" ]] || fail "$name starts not $starts: $(cat log)"
done
[[ -s report.html ]] || fail 'there is no report'

aws() {
  [[ $* == 'batch describe-scheduling-policies --arns '* ]] && cat <<'EOF'
{"schedulingPolicies": [{"name": "teams", "arn": "arn:aws:batch:eu-west-1:1:scheduling-policy/teams",
  "fairsharePolicy": {"shareDecaySeconds": 3600, "computeReservation": 0, "shareDistribution": [
    {"shareIdentifier": "a", "weightFactor": 1}, {"shareIdentifier": "b", "weightFactor": 3}]}}]}
EOF
}
prints 75.0% follow 'aws-batch.md'
