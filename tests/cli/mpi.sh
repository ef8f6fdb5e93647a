# Two MPI ranks give the answer of one process, once.
source "$(dirname "$0")/common.bash"

sympost --version
grep -q "with MPI" out || skip "the program was built without MPI"

mpirun=(mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2)
fit=(fit "$sorption" --evaluations 10000 --threads 1)
sympost "${fit[@]}" --json one.json
"${mpirun[@]}" "$program" "${fit[@]}" --json two.json --checkpoint two.checkpoint >out 2>err ||
  fail "status $? from mpirun"
(($(grep -c "Most probable formulas" out) == 1)) || fail "not one table"
check "
same_answer('one.json', 'two.json')
assert load('two.json')['diagnostics']['ranks'] == 2"

# What only the first rank notices must not leave the second waiting.
status=0
timeout 60 "${mpirun[@]}" "$program" "${fit[@]}" --json absent/two.json >out 2>err || status=$?
((status == 2)) || fail "status $status for an unwritable output"
has err "cannot be written"

status=0
timeout 60 "${mpirun[@]:0:6}" -n 1 "$program" "${fit[@]}" : -n 1 "$program" "${fit[@]}" --seed 2 \
  >out 2>err || status=$?
((status == 2)) || fail "status $status for ranks that differ"
has err "rank 1 has another seed than rank 0"

# Threads that share a core are warned of, once, and free ones are not.
if (($(nproc) > 1)); then
  few=(fit "$sorption" --engine tree --evaluations 100 --threads 2)
  "${mpirun[@]}" --bind-to hwthread "$program" "${few[@]}" >out 2>err || fail "status $?"
  (($(grep -c -- "--bind-to none" err) == 1)) || fail "not one warning of the binding"
  "${mpirun[@]}" --bind-to none "$program" "${few[@]}" >out 2>err || fail "status $?"
  lacks err "bind-to"
fi
