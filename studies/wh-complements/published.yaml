# Tables 1 and 2 of the paper, under this study's column names.
source: Kennedy

coefficients:
  (Intercept): {estimate: 1.462, se: 0.02915, df: 84.58, t: 50.144, p: 2e-16}
  conditionSingTP: {estimate: -0.1692, se: 0.03583, df: 92.17, t: -4.723, p: 8.30e-06}
  conditionSingCP: {estimate: -0.02437, se: 0.02521, df: 92.42, t: -0.967, p: 0.336258}
  conditionDoubTP: {estimate: -0.1208, se: 0.09775, df: 1166, t: -1.236, p: 0.216882}
  conditionDoubCP: {estimate: -0.1474, se: 0.04091, df: 175.2, t: -3.602, p: 0.000411}
  linear_distance: {estimate: 0.03918, se: 0.002399, df: 3214, t: 16.332, p: 2e-16}
  conditionSingTP:linear_distance: {estimate: 0.02387, se: 0.003383, df: 3855, t: 7.055, p: 2.04e-12}
  conditionSingCP:linear_distance: {estimate: 0.02804, se: 0.002595, df: 3942, t: 10.805, p: 2e-16}
  conditionDoubTP:linear_distance: {estimate: 0.01893, se: 0.01083, df: 2703, t: 1.747, p: 0.080677}
  conditionDoubCP:linear_distance: {estimate: 0.04480, se: 0.004361, df: 3657, t: 10.275, p: 2e-16}

variances:
  (Intercept): 0.009815
  conditionSingTP: 0.030851
  conditionSingCP: 0.039091
  conditionDoubTP: 0.008259
  conditionDoubCP: 0.036986
  Residual: 0.010048  # the square of the printed SD, 0.10024

correlations:
  conditionSingTP: [-0.03]
  conditionSingCP: [0.10, 0.82]
  conditionDoubTP: [-0.34, -0.30, -0.35]
  conditionDoubCP: [-0.24, 0.72, 0.82, -0.12]

r2: [0.2735, 0.6487]

# Linear distance: [recovered, total]
cells:
  BareVP: {4: [144, 416], 5: [185, 832], 6: [148, 728], 7: [128, 728], 8: [58, 728], 9: [178, 728], 10: [174, 728]}
  SingTP: {5: [150, 312], 6: [104, 312], 7: [95, 312], 8: [261, 624], 9: [160, 624], 10: [134, 624]}
  SingCP: {4: [285, 520], 5: [137, 520], 6: [199, 624], 7: [195, 624], 8: [88, 624], 9: [180, 624], 10: [172, 624]}
  DoubTP: {8: [153, 702], 9: [68, 702], 10: [47, 702]}
  DoubCP: {6: [140, 840], 7: [114, 858], 8: [114, 858], 9: [141, 858], 10: [82, 858]}
