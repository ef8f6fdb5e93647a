# A search that has run delivers its result.
source "$(dirname "$0")/common.bash"

mkdir gone
"$program" fit "$sorption" --engine tree --time 86400 --checkpoint gone/run --save-every 0.01 --json kept.json \
  >out 2>err &
wait_for test -e gone/run
mv gone elsewhere
kill -HUP $!
wait $! || fail "status $? after a hang-up"
has kept.json "the checkpoint was not saved"

# Standard error is a pipe that nobody reads, and so short a search has a warning to give.
$python -c "
import os, subprocess, sys
read, write = os.pipe()
os.close(read)
sys.exit(subprocess.run(sys.argv[1:], stderr=write).returncode)" \
  "$program" fit "$sorption" --evaluations 20 >out || fail "status $? without standard error"

echo earlier >log
sympost fit "$sorption" --evaluations 20 --json /dev/fd/3 3>>log
has log earlier '"formulas"'

mkfifo pipe
refused "is a pipe" fit "$sorption" --checkpoint pipe --resume
refused "not '--resume'" fit "$sorption" --checkpoint --resume
SLURM_STEP_NUM_TASKS=4 SYMPOST_ALONE=1 sympost fit "$sorption" --evaluations 20
