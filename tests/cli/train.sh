source "$(dirname "$0")/common.bash"

for vae in grammar character; do
  sympost train --grammar "$langmuir" --vae $vae --steps 60 --latent-size 2 --out $vae.model
  has out "after 60 steps"
  sympost fit "$sorption" --grammar "$langmuir" --engine latent --model $vae.model \
    --evaluations 500 --json fit.json --report fit.html
  check "assert best('fit.json')['rmse'] < 9"
  has fit.html "principal component"
done
sympost train --grammar "$langmuir" --steps 60 --latent-size 2 --threads 1 --out again.model
cmp grammar.model again.model

refused "another grammar" fit "$sorption" --engine latent --model grammar.model
head -c 500 grammar.model >cut.model
refused cut.model fit "$sorption" --engine latent --model cut.model

printf '# Known laws\n2.5*x**2 + 3\n\nx/(4 + x)\nexp(-0.3*t)*sin(2*t + 1)\nerf(x)\n' >corpus.txt
sympost train --corpus corpus.txt --steps 5 --out corpus.model
has err "left out 1 of 4" "line 6"
sympost fit "$sorption" --engine latent --model corpus.model --evaluations 200
echo 'x +* 2' >>corpus.txt
refused "corpus.txt, line 7" train --corpus corpus.txt --out corpus.model
