# One seed gives one answer: on any number of threads, and after a stop or a kill.
source "$(dirname "$0")/common.bash"

fit=(fit "$sorption" --seed 7)
sympost "${fit[@]}" --evaluations 20000 --threads 1 --json whole.json
for threads in 2 8; do
  sympost "${fit[@]}" --evaluations 20000 --threads $threads --json again.json
  check "same_answer('whole.json', 'again.json')"
done

# A signal ends a search that would take a day, and the results are written.
for signal in INT TERM; do
  "$program" "${fit[@]}" --time 86400 --json $signal.json >out 2>err &
  wait_for catches_signals $!
  kill -$signal $!
  wait $! || fail "status $? after SIG$signal"
  has out "stopped early" "Most probable formulas"
  has $signal.json formulas
done

# A second signal quits, here while the result waits for a reader.
mkfifo pipe
"$program" "${fit[@]}" --time 86400 --json pipe >out 2>err &
wait_for catches_signals $!
kill -TERM $!
sleep 0.5
kill -TERM $!
status=0
wait $! || status=$?
((status == 143)) || fail "status $status after a second SIGTERM"

started() { [[ ! -e /proc/$1 ]] || catches_signals "$1"; }
saved=("${fit[@]}" --evaluations 20000 --checkpoint run.checkpoint)
for signal in TERM KILL KILL INT KILL KILL; do
  "$program" "${saved[@]}" --resume --save-every 0.001 >out 2>err &
  wait_for started $!
  sleep 0.04
  kill -$signal $! 2>/dev/null || true
  wait $! 2>/dev/null || true
done
sympost "${saved[@]}" --resume --json again.json
check "
same_answer('whole.json', 'again.json')
assert load('again.json')['diagnostics']['resumed_from'] > 0"

cp run.checkpoint before
refused "add --resume" "${saved[@]}"
refused "cannot continue" fit "$planets" --seed 7 --checkpoint run.checkpoint --resume
refused "cannot continue" "${saved[@]}" --resume --noise student
cmp before run.checkpoint
head -c 1000 before >run.checkpoint
refused run.checkpoint "${saved[@]}" --resume
