#pragma once

/// The first normal draw of a stream, made in another translation unit.
double first_draw(unsigned seed);
