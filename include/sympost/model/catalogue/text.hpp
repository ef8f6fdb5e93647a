#pragma once

#include <string_view>

namespace sympost::detail {

// Written from the textbooks of each field.
inline constexpr std::string_view catalogue_text = R"(
# Standard models, one family of curves to a line:
#
#     name; synonym; ...: formula | constant=start, ...
#
# The inputs are x, or x1, x2 and x3. Every other name is a constant. Constants without a start enter
# linearly. A start may use these statistics of an input: low, high, mid (the median), span, peak (where
# the target is furthest from its median) and half (where the target is nearest the middle of its range).
# A synonym is the same family, perhaps with other constants or other signs. Temperatures are absolute.

# Plain forms
Proportion; Hooke's law; Ohm's law; Henry's law; Beer–Lambert law: a*x
Straight line; Zero-order kinetics; Bingham plastic: a + b*x
Square law; Free fall; Quadratic drag: a*x**2
Cube law; Debye's T-cubed law; Isometric growth: a*x**3
Fourth-power law; Stefan–Boltzmann law: a*x**4
Three-halves law; Kepler's third law; Child–Langmuir law; Hertzian contact: a*x**(3/2)
Square-root law; Higuchi; Parabolic rate law; Torricelli's law: a*sqrt(x)
Inverse proportion; Boyle's law; Curie's law: a/x
Inverse-square law: a/x**2
Inverse square root; Cottrell; Graham's law: a/sqrt(x)
Parabola through the origin; Forchheimer; Schaefer surplus production: a*x + b*x**2
Square with offset; Fermi-liquid resistivity; Poiseuille profile: a + b*x**2
Quadratic; Uniform acceleration; Callendar: a + b*x + c*x**2
Cubic: a + b*x + c*x**2 + d*x**3
Quartic: a + b*x + c*x**2 + d*x**3 + e*x**4
Inverse with offset; Amdahl's run time; Critical power: a + b/x
Square root with offset; Kohlrausch's law; Taylor hardening: a + b*sqrt(x)
Power law; Allometry; Freundlich isotherm; Ostwald–de Waele; Kostiakov; Basquin; Paris' law; Arrhenius species–area; Korsmeyer–Peppas: a*x**b | b=1
Power law with offset; Herschel–Bulkley; Ludwik; King's law: c + a*x**b | b=0.5
Shifted power law; Rating curve; Swift hardening; Omori–Utsu; Hyperbolic decline: a*(x - x0)**b | x0=low(x) - 0.1*span(x), b=1.5
Power law with cutoff; Wood's lactation curve; Gamma variate; Tanner function: a*x**b*exp(-c*x) | b=1, c=1/mid(x)
Logarithm; Temkin isotherm; Gleason species–area; Tafel; Nernst; Weber–Fechner: a + b*log(x)
Exponential; First-order decay; Malthusian growth; Barometric formula; Gompertz mortality: A*exp(-k*x) | k=1/span(x)
Exponential with offset; Newton's cooling; Mitscherlich; Monomolecular growth; Von Bertalanffy length; Horton; Voce; Gompertz–Makeham: c + A*exp(-k*x) | k=2/span(x)
Exponential rise; Pseudo-first-order; Lagergren; Box–Lucas; Biochemical oxygen demand; Shockley diode; Kelvin–Voigt creep: A*(1 - exp(-k*x)) | k=1/mid(x)
Reciprocal line; Second-order decay; Stern–Volmer; Curie–Weiss law; Harmonic decline: A/(1 + k*x) | k=1/mid(x)
Hyperbola with offset; Emax; Peleg hydration: E0 + Emax*x/(EC50 + x) | EC50=mid(x)

# Sorption isotherms (x is a concentration or pressure; for BET, Henderson and Oswin, an activity)
Two-site Langmuir; Two-site binding: Q1*x/(K1 + x) + Q2*x/(K2 + x) | K1=0.2*mid(x), K2=high(x)
Dual-mode sorption; Binding with a nonspecific part: Bmax*x/(Kd + x) + NS*x | Kd=0.5*mid(x)
Toth isotherm: qm*x/(K**t + x**t)**(1/t) | K=mid(x), t=0.7
Redlich–Peterson isotherm; Maynard Smith–Slatkin; Shepherd recruitment: A*x/(1 + (x/K)**g) | K=mid(x), g=0.9
BET isotherm: vm*C*x/((1 - x)*(1 + (C - 1)*x)) | C=10
Dubinin–Radushkevich isotherm: qm*exp(-B*log(1 + 1/x)**2) | B=1/log(1 + 1/mid(x))**2
Henderson isotherm: A*(-log(1 - x))**n | n=0.5
Oswin isotherm: A*(x/(1 - x))**n | n=0.4

# Enzyme and chemical kinetics
Michaelis–Menten; Langmuir isotherm; Monod; Beverton–Holt; Holling type II; Pseudo-second-order: Vmax*x/(Km + x) | Km=mid(x)
Substrate inhibition; Haldane; Andrews; GAB isotherm: Vmax*x/(Km + x + x**2/Ki) | Km=0.5*mid(x), Ki=high(x)
Langmuir–Hinshelwood: k*x/(1 + K*x)**2 | K=1/mid(x)
Holling type III: a*x**2/(h**2 + x**2) | h=mid(x)
Tight binding; Quadratic binding; Non-rectangular hyperbola: A*(P + x + Kd - sqrt((P + x + Kd)**2 - 4*P*x))/(2*P) | P=0.5*mid(x), Kd=0.2*mid(x)
Elovich; Szyszkowski; Logarithmic creep: a*log(1 + b*x) | b=5/mid(x)
Avrami; Weibull distribution; Rosin–Rammler; Weibull release: A*(1 - exp(-(x/tau)**n)) | tau=half(x), n=2
Arrhenius; Van 't Hoff; Clausius–Clapeyron; Andrade viscosity; Schumacher growth: A*exp(-B/x) | B=mid(x)
Modified Arrhenius; Kooij; Kirchhoff vapour pressure: A*x**n*exp(-B/x) | n=1, B=mid(x)
Eyring: A*x*exp(-B/x) | B=mid(x)
Arrhenius in logarithms with curvature; Rankine–Dupré: A - B/x + C*log(x)
Titration curve; Henderson–Hasselbalch: yA + (yB - yA)/(1 + 10**(pKa - x)) | pKa=half(x)
Bell-shaped pH profile: V/(1 + 10**(pK1 - x) + 10**(x - pK2)) | pK1=mid(x) - 0.2*span(x), pK2=mid(x) + 0.2*span(x)
Van Deemter: A + B/x + C*x
Debye–Hückel: -A*sqrt(x)/(1 + B*sqrt(x)) | B=1/sqrt(high(x))

# Dose and response
Hill; Sips isotherm; Three-parameter log-logistic; Log-logistic survival: Vmax/(1 + (K/x)**n) | K=half(x), n=2
Four-parameter logistic; Sigmoid Emax; Morgan–Mercer–Flodin; Cross viscosity: bottom + (top - bottom)*x**n/(EC50**n + x**n) | EC50=half(x), n=1.5
Five-parameter logistic; Van Genuchten with free m; Carreau–Yasuda: D + (A - D)/(1 + (x/C)**B)**G | C=half(x), B=1.5, G=0.7
Brain–Cousens hormesis: c + (d - c + f*x)/(1 + (x/e)**b) | e=half(x), b=2.5
Probit; Cumulative normal: A*(1 + erf((x - mu)/(sqrt(2)*sigma)))/2 | mu=half(x), sigma=span(x)/6

# Growth
Logistic; Verhulst; Autocatalysis; Fermi function: K/(1 + exp(-r*(x - x0))) | r=6/span(x), x0=half(x)
Boltzmann sigmoid; Logistic with offset: A1 + (A2 - A1)/(1 + exp(-(x - x0)/w)) | x0=half(x), w=span(x)/8
Gompertz; Gompertz survival; Zwietering: A*exp(-exp(-k*(x - x0))) | k=4/span(x), x0=half(x)
Gompertz with offset: y0 + A*exp(-exp(-k*(x - x0))) | k=4/span(x), x0=half(x)
Richards; Generalised logistic: K/(1 + exp(-r*(x - x0)))**(1/nu) | r=6/span(x), x0=half(x), nu=0.7
Chapman–Richards: A*(1 - exp(-k*x))**p | k=2/mid(x), p=2
Von Bertalanffy weight: Winf*(1 - exp(-K*(x - t0)))**3 | K=1.5/mid(x), t0=low(x) - 0.1*span(x)
Weibull growth; Stretched exponential with offset: A - B*exp(-(x/tau)**n) | tau=half(x), n=1.5
Expolinear growth; Softplus: C*log(1 + exp(r*(x - tb)))/r | r=8/span(x), tb=mid(x)
Bass diffusion: m*(1 - exp(-(p + q)*x))/(1 + q/p*exp(-(p + q)*x)) | p=0.2/mid(x), q=2/mid(x)
Jenss–Bayley; Exponential with a line; Burgers creep: a + b*x - c*exp(-k*x) | k=4/span(x)
Broken stick; Segmented line: a + b*x + c*abs(x - x0) | x0=mid(x)
Linear plateau; Blackman response: ymax + b*(x - x0 - abs(x - x0))/2 | x0=mid(x)

# Survival and decay
Stretched exponential; Weibull survival; Kohlrausch–Williams–Watts; Page drying; Korf growth; Variable-range hopping: A*exp(-(x/tau)**beta) | tau=mid(x), beta=0.7
Linear-quadratic survival: exp(-alpha*x - beta*x**2) | alpha=0.5/mid(x), beta=0.5/mid(x)**2
Multi-target survival: 1 - (1 - exp(-x/D0))**n | D0=0.5*mid(x), n=3
Biexponential; Two-compartment bolus: A*exp(-alpha*x) + B*exp(-beta*x) | alpha=10/span(x), beta=1/span(x)
Biexponential with offset; Two-term Prony series: c + A*exp(-x/tau1) + B*exp(-x/tau2) | tau1=0.1*span(x), tau2=0.6*span(x)
Triexponential; Three-compartment bolus: A*exp(-alpha*x) + B*exp(-beta*x) + C*exp(-gamma*x) | alpha=25/span(x), beta=5/span(x), gamma=1/span(x)

# Pharmacokinetics
Bateman; One-compartment oral dose; Consecutive reactions; Platt photoinhibition; Butler–Volmer: A*(exp(-ke*x) - exp(-ka*x)) | ke=1/mid(x), ka=6/mid(x)
Two-compartment oral dose: A*exp(-alpha*x) + B*exp(-beta*x) - (A + B)*exp(-ka*x) | alpha=3/mid(x), beta=0.5/mid(x), ka=12/mid(x)
Two-phase association; Two-pool mineralisation: A1*(1 - exp(-k1*x)) + A2*(1 - exp(-k2*x)) | k1=5/mid(x), k2=0.5/mid(x)
Burst kinetics; Slow-binding progress curve; Garofalo creep: v*x + A*(1 - exp(-k*x)) | k=3/mid(x)

# Peaks and line shapes
Gaussian peak: A*exp(-(x - mu)**2/(2*sigma**2)) | mu=peak(x), sigma=span(x)/8
Gaussian peak with offset: y0 + A*exp(-(x - mu)**2/(2*sigma**2)) | mu=peak(x), sigma=span(x)/8
Gaussian peak on a slope: a + b*x + A*exp(-(x - mu)**2/(2*sigma**2)) | mu=peak(x), sigma=span(x)/10
Two Gaussian peaks: A1*exp(-(x - mu1)**2/(2*sigma1**2)) + A2*exp(-(x - mu2)**2/(2*sigma2**2)) | mu1=peak(x), sigma1=span(x)/12, mu2=low(x) + 0.6*span(x), sigma2=span(x)/6
Lorentzian peak; Breit–Wigner; Holliday reciprocal quadratic: A/(1 + ((x - x0)/gamma)**2) | x0=peak(x), gamma=span(x)/10
Lorentzian peak with offset: y0 + A/(1 + ((x - x0)/gamma)**2) | x0=peak(x), gamma=span(x)/10
Pseudo-Voigt peak: L/(1 + ((x - x0)/w)**2) + G*exp(-log(2)*((x - x0)/w)**2) | x0=peak(x), w=span(x)/10
Lognormal peak: A*exp(-log(x/x0)**2/(2*sigma**2)) | x0=peak(x), sigma=0.6
Exponentially modified Gaussian: A*exp(sigma**2/(2*tau**2) - (x - mu)/tau)*(1 + erf(((x - mu)/sigma - sigma/tau)/sqrt(2))) | mu=peak(x), sigma=span(x)/12, tau=span(x)/6
Hyperbolic secant squared; Soliton; Hubbert curve: A/cosh((x - x0)/w)**2 | x0=peak(x), w=span(x)/6
Fano resonance: A*(q + (x - x0)/gamma)**2/(1 + ((x - x0)/gamma)**2) | q=2, x0=peak(x), gamma=span(x)/10
Maxwell–Boltzmann speeds: A*x**2*exp(-(x/vp)**2) | vp=mid(x)
Planck's law in frequency: A*x**3/(exp(x/nuT) - 1) | nuT=mid(x)/3
Planck's law in wavelength: A/(x**5*(exp(B/x) - 1)) | B=3*mid(x)

# Waves and resonance
Sinusoid; Harmonic oscillation: A*sin(omega*x + phi) | omega=4*pi/span(x), phi=0.5
Sinusoid with offset; Cosinor: M + A*cos(omega*x + phi) | omega=4*pi/span(x), phi=0.5
Damped oscillation: A*exp(-gamma*x)*cos(omega*x + phi) | gamma=2/span(x), omega=6*pi/span(x), phi=0.5
Damped oscillation with offset; Underdamped step response: y0 + A*exp(-gamma*x)*cos(omega*x + phi) | gamma=2/span(x), omega=6*pi/span(x), phi=0.5
Driven oscillator; Second-order low-pass: A/sqrt((1 - (x/omega0)**2)**2 + (x/(Q*omega0))**2) | omega0=mid(x), Q=3
First-order low-pass: A/sqrt(1 + (x/fc)**2) | fc=mid(x)
Debye relaxation: epsinf + deps/(1 + (x*tau)**2) | tau=1/mid(x)
Debye loss; Maxwell loss modulus: A*x*tau/(1 + (x*tau)**2) | tau=1/mid(x)

# Dispersion
Cauchy dispersion: A + B/x**2
Sellmeier: sqrt(1 + B*x**2/(x**2 - C)) | B=1, C=0.1*low(x)**2
Sum in quadrature; Relativistic energy; Plasma dispersion; Series impedance: A*sqrt(1 + (x/x0)**2) | x0=mid(x)
Lorentz factor: A/sqrt(1 - (x/c)**2) | c=1.1*high(x)

# Water retention and infiltration
Van Genuchten: thetar + (thetas - thetar)/(1 + (alpha*x)**n)**(1 - 1/n) | alpha=1/half(x), n=1.6
Kosugi; Log-probit with offset: thetar + (thetas - thetar)*(1 - erf(log(x/hm)/(sqrt(2)*sigma)))/2 | hm=half(x), sigma=1
Philip infiltration: S*sqrt(x) + A*x
Kostiakov–Lewis; Mezencev; Ramberg–Osgood: k*x**a + f0*x | a=0.5
Diffusion from a surface; Complementary error function: C0*(1 - erf(x/L)) | L=mid(x)

# Rheology, strength and fatigue
Casson: tau0*(1 + sqrt(x/gamma0))**2 | gamma0=mid(x)
Carreau: eta0*(1 + (lam*x)**2)**((n - 1)/2) | lam=1/mid(x), n=0.4
Critical power law; Krieger–Dougherty: A*(xc - x)**(-p) | xc=high(x) + 0.2*span(x), p=2
Vogel–Fulcher–Tammann; Antoine; Williams–Landel–Ferry; Magnus: A*exp(B/(x - T0)) | B=mid(x), T0=low(x) - 0.5*span(x)
Sutherland viscosity: C*x**(3/2)/(x + S) | S=0.4*mid(x)
Hyperbolic sine; Eyring flow; Prandtl creep: A*sinh(x/x0) | x0=mid(x)
Hall–Petch; Philip infiltration rate: sigma0 + k/sqrt(x)
Mooney–Rivlin: 2*(C1 + C2/x)*(x - 1/x**2)
Coffin–Manson–Basquin; Two power laws: A*x**b + B*x**c | b=-0.1, c=-0.6

# Heat capacity, potentials and magnetism
Metal heat capacity; Duffing spring: gamma*x + beta*x**3
Einstein heat capacity: A*(theta/x)**2*exp(-theta/x)/(1 - exp(-theta/x))**2 | theta=mid(x)
Schottky anomaly: A*(Delta/x)**2*exp(-Delta/x)/(1 + exp(-Delta/x))**2 | Delta=2*mid(x)
Maier–Kelley heat capacity: a + b*x + c/x**2
Steinhart–Hart: 1/(A + B*log(x) + C*log(x)**3) | A=0.001, B=0.0002, C=1e-7
Varshni band gap: E0 - alpha*x**2/(x + beta) | beta=mid(x)
Lennard-Jones potential: A/x**12 - B/x**6
Morse potential: De*((1 - exp(-a*(x - re)))**2 - 1) | a=4/span(x), re=low(x) + 0.2*span(x)
Langevin magnetisation: Ms*(1/tanh(x/a) - a/x) | a=0.3*high(x)

# Ecology and light response
Ricker recruitment; Steele light response; Alpha function: a*x*exp(-b*x) | b=1/mid(x)
Hassell; Deriso–Schnute; Khan isotherm: a*x/(1 + b*x)**c | b=1/mid(x), c=1.5
Jassby–Platt; Hyperbolic tangent; Fall with quadratic drag: Pmax*tanh(x/Ik) | Ik=mid(x)
Smith light response; First-order high-pass: Pmax*x/sqrt(Ik**2 + x**2) | Ik=mid(x)
Brière development rate: a*x*(x - T0)*sqrt(TL - x) | T0=low(x) - 0.1*span(x), TL=high(x) + 0.05*span(x)

# Two inputs
Product: a*x1*x2
Ratio: a*x1/x2
Product with a square; Kinetic energy; Tree volume: a*x1*x2**2
Plane: a + b*x1 + c*x2
Plane with interaction: a + b*x1 + c*x2 + d*x1*x2
Quadratic response surface: a + b*x1 + c*x2 + d*x1*x2 + e*x1**2 + f*x2**2
Power law in two inputs; Cobb–Douglas; Dittus–Boelter; Schumacher–Hall; Power rate law: A*x1**a*x2**b | a=1, b=0.5
Competitive inhibition; Competitive Langmuir; Beddington–DeAngelis: Vmax*x1/(Km*(1 + x2/Ki) + x1) | Km=mid(x1), Ki=mid(x2)
Uncompetitive inhibition: Vmax*x1/(Km + x1*(1 + x2/Ki)) | Km=mid(x1), Ki=mid(x2)
Noncompetitive inhibition: Vmax*x1/((Km + x1)*(1 + x2/Ki)) | Km=mid(x1), Ki=mid(x2)
Mixed inhibition: Vmax*x1/(Km*(1 + x2/Kic) + x1*(1 + x2/Kiu)) | Km=mid(x1), Kic=mid(x2), Kiu=2*mid(x2)
Ping-pong kinetics: Vmax*x1*x2/(Kb*x1 + Ka*x2 + x1*x2) | Ka=mid(x1), Kb=mid(x2)
Sequential two-substrate kinetics: Vmax*x1*x2/(Kia*Kb + Kb*x1 + Ka*x2 + x1*x2) | Kia=0.5*mid(x1), Ka=mid(x1), Kb=mid(x2)
Double Monod: mumax*x1*x2/((K1 + x1)*(K2 + x2)) | K1=mid(x1), K2=mid(x2)
Contois; Ratio-dependent response: mumax*x1/(K*x2 + x1) | K=mid(x1)/mid(x2)
Bimolecular Langmuir–Hinshelwood: k*x1*x2/(1 + K1*x1 + K2*x2)**2 | K1=1/mid(x1), K2=1/mid(x2)
Power law with Arrhenius factor; Norton creep; Black's equation; Peck: A*x1**n*exp(-B/x2) | n=1, B=mid(x2)
First-order decay with Arrhenius rate: C0*exp(-k*x1*exp(-B/x2)) | k=exp(5)/mid(x1), B=5*mid(x2)
Van der Waals: R*x1/(x2 - b) - a/x2**2 | b=0.3*low(x2)

# Three inputs
Plane in three inputs: a + b*x1 + c*x2 + d*x3
Triple product: a*x1*x2*x3
Ideal gas; Darcy's law; Fourier's law: R*x1*x2/x3
Gravitation; Coulomb's law: G*x1*x2/x3**2
Power law in three inputs; Gravity model; Extended Taylor tool life: A*x1**a*x2**b*x3**c | a=1, b=0.5, c=-1
Rate law with Arrhenius factor: A*x1**m*x2**n*exp(-B/x3) | m=1, n=1, B=mid(x3)
)";

}  // namespace sympost::detail
