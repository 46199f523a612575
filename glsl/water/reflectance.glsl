// The fraction of light that water reflects at an angle from its normal. It is a little more than in nature.
float compute_water_reflectance(float cosine) { return 0.08 + 0.85 * pow(1.0 - clamp(cosine, 0.0, 1.0), 4.0); }
