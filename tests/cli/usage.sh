# Exit statuses and messages.
source "$(dirname "$0")/common.bash"

sympost --version
has out "sympost "
sympost --help
has out fit score predict export train grammar
sympost fit --help
has out --target --time --checkpoint "auto|latent" Example

fit=(fit "$planets")
refused "a command is missing"
refused "did you mean 'fit'" fitt
refused "did you mean '--target'" "${fit[@]}" --traget period
refused "did you mean 'period'" "${fit[@]}" --target perod
refused "did you mean 'latent'" "${fit[@]}" --engine latnet
refused "unexpected 'more.csv'" "${fit[@]}" more.csv
refused "DATA is required" fit
refused "absent.csv: cannot be read" fit absent.csv
refused "standard input" fit -
for value in 0 -1 nan inf soon ''; do
  for option in --time --evaluations --sigma --top --threads --islands --max-rules; do
    refused "$option" "${fit[@]}" "$option" "$value"
  done
done
refused --seed "${fit[@]}" --seed -1
refused --seed "${fit[@]}" --seed 99999999999999999999999
refused --top "${fit[@]}" --top 1.5
refused "--top is given more than once" "${fit[@]}" --top 1 --top 2
refused --delimiter "${fit[@]}" --delimiter x
refused "--time and --evaluations" "${fit[@]}" --time 1 --evaluations 5
refused "--sigma and --sigma-column" "${fit[@]}" --sigma 1 --sigma-column distance
refused "--grammar and --operators" "${fit[@]}" --grammar "$langmuir" --operators +
refused "--resume needs --checkpoint" "${fit[@]}" --resume
refused "'sine' is not an operator" "${fit[@]}" --operators +,sine
refused "--model" "${fit[@]}" --engine tree --model absent.model
refused "no grammar or scored formula has a constant" "${fit[@]}" --bound K=0:inf
refused "must be below" "${fit[@]}" --bound K=2:1
refused "NAME=LOW:HIGH" "${fit[@]}" --bound K=nan:1
refused "NAME=normal" "${fit[@]}" --prior 'K=cauchy(0,1)'
refused "positive" "${fit[@]}" --prior 'K=normal(0,-1)'
refused "has no column 'distance'" "${fit[@]}" --test "$sorption"
refused "--formula is required" score "$planets"
refused "column 3" score "$planets" --formula 'a*)'
refused "planets.csv" predict "$planets" --grid x=1
refused --level predict result.json --grid x=1 --level 90

# A grammar's faults come with the line and the symbol.
bad_grammar() {
  printf "$1" >bad.grammar
  refused "bad.grammar, line $2" "${fit[@]}" --grammar bad.grammar
  has err "$3"
}
bad_grammar "S -> 'var' | T\nT -> Undefined\n" 2 Undefined
bad_grammar "S -> 'var'\nApart -> 'var'\n" 2 Apart
bad_grammar "S -> 'var' | Endless\nEndless -> Endless '+' Endless\n" 2 Endless
bad_grammar "Sum -> 'var' [0.8] | '1' [0.7]\n" 1 Sum
echo "S -> 'a' '*' 'x'" >bad.grammar
refused "no input column" "${fit[@]}" --grammar bad.grammar

# Outputs are checked first: these searches would take a day.
cp "$planets" data.csv
ln -s data.csv link.csv
ln data.csv twin.csv
day=(fit data.csv --time 86400)
for option in --json --report --figure --checkpoint; do
  refused "cannot be written" "${day[@]}" $option absent/file
  refused "is a folder" "${day[@]}" $option .
  for name in ./data.csv link.csv twin.csv; do
    refused "would overwrite the data" "${day[@]}" $option $name
  done
done
refused "cannot be written" "${day[@]}" --json data.csv/file
refused "would overwrite the file of --json" "${day[@]}" --json same --report ./same
refused "would overwrite standard output" "${day[@]}" --json out
refused "would overwrite the file of --grammar" train --grammar bad.grammar --out bad.grammar
cmp "$planets" data.csv

status=0
"$program" fit data.csv --evaluations 100 --json kept.json >/dev/full 2>err || status=$?
((status == 1)) || fail "status $status when standard output is full"
has err "standard output cannot be written"
has kept.json formulas

status=0
"$program" fit data.csv --evaluations 100 --json /dev/full >out 2>err || status=$?
((status == 1)) || fail "status $status when the disk is full"
has out "Most probable formulas"
