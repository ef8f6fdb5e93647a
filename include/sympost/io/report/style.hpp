#pragma once

#include <string_view>

namespace sympost::detail {

/// The start of a report. Its policy forbids scripts and every request.
inline constexpr std::string_view report_head = R"(<!DOCTYPE html>
<html lang='en'>
<head>
<meta charset='utf-8'>
<meta name='viewport' content='width=device-width, initial-scale=1'>
<meta http-equiv='Content-Security-Policy' content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 62rem; margin: 0 auto; padding: 1rem 1rem 3rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25; margin: 1rem 0 .2rem }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem; border-bottom: 1px solid #ddd }
p { margin: .5rem 0 }
ul { margin: .5rem 0; padding-left: 1.2rem }
math { font-family: 'Latin Modern Math', 'STIX Two Math', 'Cambria Math',
                    'DejaVu Math TeX Gyre', math }
.quiet, figcaption, th { color: #595959; font-size: .9rem }
.answer, .warnings { margin: 1rem 0; padding: .6rem 1rem; border-left: 4px solid }
.answer { background: #f1f7fb; border-color: #0072b2 }
.answer math { font-size: 1.25rem }
.warnings { background: #fff6e5; border-color: #e69f00 }
.wide { overflow-x: auto; overflow-y: hidden; padding: .4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .35rem 1.2rem .35rem 0; border-bottom: 1px solid #eee }
th { font-weight: 500 }
td { white-space: nowrap }
.bar { display: inline-block; width: 5rem; height: .6rem; margin-right: .5rem; background: #e6e6e6 }
.bar span { display: block; height: 100%; background: #0072b2 }
.formula { display: grid; grid-template-columns: 1.8rem 10rem minmax(0, 1fr) auto; gap: 0 .6rem;
           align-items: center; padding: .4rem 0; border-bottom: 1px solid #eee }
.formula details { grid-column: 3 / -1; min-width: 0 }
summary { cursor: pointer; color: #0072b2; font-size: .85rem }
.plots { display: grid; gap: 1rem 2rem;
         grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr)) }
figure { display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: .2rem; margin: 0 }
figure > svg { display: block; width: 100%; height: auto; align-self: end }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f5f5f5; padding: .6rem;
      font-size: .85rem }
@media (max-width: 44rem) {
  .formula { grid-template-columns: 1.4rem auto minmax(0, 1fr) }
  .formula > .quiet { grid-area: 1 / 3; text-align: right }
  .formula > .wide, .formula details { grid-column: 1 / -1 }
  th, td { padding-right: .8rem }
}
</style>
)";

}  // namespace sympost::detail
