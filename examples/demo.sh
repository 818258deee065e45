#!/usr/bin/env bash
# Builds a small project around the sample log, and takes one problem from its lessons to a check.
# With options, it only prints the report with them.
set -euo pipefail
samples=$(cd "$(dirname "$0")" && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

# commit DAY SUBJECT
commit() {
  git add --all
  GIT_AUTHOR_DATE=$1T12:00:00Z GIT_COMMITTER_DATE=$1T12:00:00Z \
    git -c user.name=Demo -c user.email=demo@example.com commit --quiet --message "$2"
}

# code DAY SUBJECT FILE LINE
code() {
  echo "$4" >>"api/$3"
  commit "$1" "$2"
}

run() {
  printf '\n$ learning-aggregator %s\n' "$*"
  learning-aggregator "$@" --as-of 2026-04-01
}

patch() {
  printf '\n$ learning-aggregator %s | git apply\n' "$*"
  { learning-aggregator "$@" --as-of 2026-04-01 | git apply; } 2>&1
}

git init --quiet --initial-branch main
mkdir api
cp "$samples/AGENTS.md" .
code 2026-01-10 "Start the booking service" app.py "app = Studio()"
code 2026-02-26 "Send reminder mails" reminders.py "due = datetime.now() + LEAD_TIME"
code 2026-03-09 "List the attendees" attendees.py "rows = session.scalars(query)"
code 2026-03-20 "Add a deadline for cancelling" cancel.py "is_late = datetime.now() > deadline"
cp -R "$samples/.learnings" .
commit 2026-03-27 "Keep a log of lessons"

if (($#)); then
  learning-aggregator report --as-of 2026-04-01 "$@"
  exit
fi

run report
patch promote time.naive_datetime
git diff --no-color --unified=0 AGENTS.md | tail -n +6 | cut -c 2-
commit 2026-04-01 "Add the rule"
cp "$samples/check.yaml" .
printf '\n$ cat check.yaml\n'
cat check.yaml
patch enforce time.naive_datetime --check check.yaml
rm check.yaml
commit 2026-04-01 "Add the check"
printf '\n$ echo "sent = datetime.now()" >> api/reminders.py\n$ learning-aggregator check\n'
echo "sent = datetime.now()" >>api/reminders.py
learning-aggregator check
