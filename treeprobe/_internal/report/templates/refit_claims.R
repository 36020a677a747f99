{% set methods = for_r.claims|map(attribute="method")|list %}
center <- function(x) x - mean(x)

# A claim has only the rows of its own conditions. A column that ends in its number is its own.
rows_of <- function(number, text = c()) {
  ending <- paste0(" ", number, "$")
  rows <- d[!is.na(d[[paste("claim cell", number)]]), ]
  for (name in grep(ending, names(d), value = TRUE)) rows[[sub(ending, "", name)]] <- rows[[name]]
  for (name in setdiff(names(rows), c("condition", text))) {
    values <- sub("^(True|False)$", "\\U\\1", rows[[name]], perl = TRUE)
    values <- type.convert(values, as.is = TRUE, na.strings = character())
    rows[[name]] <- if (is.logical(values)) as.numeric(values) else values
  }
  rows$`claim cell` <- factor(rows$`claim cell`)
  rows
}
{% if "scores" in methods or "rows" in methods or "one outcome" in methods %}

# The response, and then any covariates about their means.
values_of <- function(rows, formula) {
  frame <- model.frame(as.formula(formula), rows)
  y <- model.response(frame) - if (is.null(model.offset(frame))) 0 else model.offset(frame)
  cbind(y, scale(model.matrix(terms(frame), frame)[, -1, drop = FALSE], scale = FALSE))
}
{% endif %}
{% if "scores" in methods or "rows" in methods %}

# Tests a weighted sum of the means, where each group has its own variance. Without covariates,
# this is t.test: on the scores of one group, or Welch's on two.
welch <- function(values, means, weights, group, padding) {
  fit <- lm(values[, 1] ~ 0 + cbind(means, values[, -1, drop = FALSE]))
  X <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
  by_row <- drop(X %*% solve(crossprod(X), c(weights, rep(0, ncol(X) - length(weights)))))
  squares <- tapply(resid(fit)^2, group, sum)
  dfs <- tapply(1 - hatvalues(fit), group, sum)
  if (length(padding)) {
    # A 0/1 response gets two more scores: the highest and the lowest that one trial could give.
    n <- c(table(group))
    average <- c(tapply(values[, 1], group, mean))
    above <- (padding[, 1] - average) / padding[, 3]
    below <- (padding[, 2] - average) / padding[, 3]
    squares <- squares + above^2 + below^2 - (above + below)^2 / (n + 2)
    squares <- squares * (n + 2) * (n - 1) / (n * (n + 1))
  }
  parts <- tapply(by_row^2, group, sum) * squares / dfs
  c(sum(by_row * values[, 1]), sqrt(sum(parts)), sum(parts)^2 / sum(parts^2 / dfs))
}
{% endif %}
{% if "rows" in methods %}

# No two rows share a unit. Their weights sum them to the claim's contrast of matched cells.
by_rows <- function(rows, formula, units, padding) {
  means <- outer(rows$`claim cell`, levels(rows$`claim cell`), "==") * 1
  welch(values_of(rows, formula), means, drop(rows$weight %*% means), rows$condition, padding)
}
{% endif %}
{% if "scores" in methods %}

# The weights sum each item's rows to its score. The first unit is the item, and items share the rest.
by_scores <- function(rows, formula, units, padding) {
  used <- rows$weight != 0
  weighted <- (values_of(rows, formula) * rows$weight)[used, , drop = FALSE]
  scores <- rowsum(weighted, rows[used, units[1]], reorder = FALSE)
  scores[, -1][abs(scores[, -1]) < 1e-9] <- 0
  items <- rows[used, ][!duplicated(rows[used, units[1]]), ]
  shared <- Filter(function(name) !length(unique(items[[name]])) %in% c(1, nrow(items)), units[-1])
  if (length(shared) && sd(scores[, 1]) > 1e-9) {
    table <- data.frame(score = scores[, 1], setNames(items[shared], paste0("unit", seq_along(shared))))
    table$X <- cbind(1, scores[, -1, drop = FALSE])
    terms <- c("0", "X", sprintf("(1 | unit%d)", seq_along(shared)))
    fit <- lmer(reformulate(terms, "score"), table, control = lmerControl(optimizer = "bobyqa"))
    return(coef(summary(fit))[1, 1:3])
  }
  group <- items$`score group`
  means <- outer(group, sort(unique(group)), "==") * 1
  welch(scores, means, rep(1, ncol(means)), group, padding)
}
{% endif %}
{% if "model" in methods %}

# Each condition has its own residual variance, whose inverse is a row's precision. The weights
# sum the rows to the claim's contrast of matched cells, and covariates are held equal.
by_model <- function(rows, formula, nested, padding) {
  control <- lmerControl(optimizer = "bobyqa", optCtrl = list(maxfun = 1e5), calc.derivs = FALSE,
                         check.nobs.vs.nRE = "ignore")
  fit <- lmer(as.formula(formula), rows, weights = `row precision`, control = control)
  print(VarCorr(fit))
  X <- model.matrix(fit)
  L <- colSums(X * rows$weight) * (attr(X, "assign") == 1)
  found <- unlist(contest1D(fit, L)[c("Estimate", "Std. Error", "df")])
  is_zero <- getME(fit, "theta") < 1e-3
  is_nested <- sub("^condition:", "", names(getME(fit, "cnms"))) %in% nested
  if (any(is_zero & is_nested)) found[3] <- expected_df(fit, L, c(!is_zero | is_nested, TRUE))
  # The precisions were estimated too, so the df are at most Welch's for the residual variances.
  parts <- tapply(rows$weight^2 / rows$`row precision`, rows$condition, sum) * sigma(fit)^2
  dfs <- pmax(1, tapply(rows$weight != 0, rows$condition, sum) - 1)
  found[3] <- min(found[3], max(found[2]^2, sum(parts))^2 / sum(parts^2 / dfs))
  found
}

# lmerTest takes a variance that comes out as 0 to be known, which would give three verbs a side
# hundreds of df. These are Satterthwaite's df with the `counted` variances unknown, 0 or not.
expected_df <- function(fit, L, counted) {
  ratios <- getME(fit, "theta")^2
  member <- diag(length(ratios))[rep(seq_along(ratios), diff(getME(fit, "Gp"))), , drop = FALSE]
  C <- as.matrix(crossprod(sqrt(weights(fit)) * cbind(getME(fit, "Z"), getME(fit, "X"))))
  z <- seq_len(nrow(member))
  scaled <- sqrt(drop(member %*% ratios)) * C[z, ]
  G <- C - crossprod(scaled, solve(sqrt(drop(member %*% ratios)) * t(scaled[, z]) + diag(length(z)), scaled))
  ZPZ <- G[z, z] - G[z, -z] %*% solve(G[-z, -z], G[-z, z])
  variance <- drop(L %*% solve(G[-z, -z], L))
  slopes <- drop(crossprod(member, (G[z, -z] %*% solve(G[-z, -z], L))^2))
  slopes <- c(slopes, variance - sum(slopes * ratios))
  E <- crossprod(member, ZPZ^2 %*% member)
  traces <- drop(diag(ZPZ) %*% member)
  edge <- traces - drop(E %*% ratios)
  E <- rbind(cbind(E, edge), c(edge, nobs(fit) - length(L) - sum(ratios * (traces + edge))))
  counted <- counted & (c(ratios, 1) > 1e-6 | slopes > 1e-7 * max(slopes))
  sizes <- sqrt(diag(E)[counted])
  axes <- eigen(E[counted, counted] / outer(sizes, sizes), symmetric = TRUE)
  along <- drop((slopes[counted] / sizes) %*% axes$vectors)
  variance^2 / sum((along^2 / axes$values)[axes$values > 1e-7])
}
{% endif %}
{% if "one outcome" in methods %}

# Each cell has one outcome. This is Agresti and Caffo's test, on the levels of the scarcest unit.
by_one_outcome <- function(rows, formula, units, padding) {
  used <- split(rows[rows$weight != 0, ], rows$condition[rows$weight != 0])
  n <- sapply(used, function(own) min(sapply(own[units], function(x) length(unique(x)))))
  weights <- sapply(used, function(own) sum(own$weight))
  c(sum(rows$weight * values_of(rows, formula)[, 1]),
    sqrt(sum(weights^2 * (n + 1) / (n^2 * (n + 2)))), sum(n) - length(n))
}
{% endif %}

claims <- rbind(
{% for claim in for_r.claims %}
  by_{{ claim.method|replace(" ", "_") }}(rows_of({{ claim.number }}, c({{ claim.text|map("r")|join(", ") }})),
    {{ claim.formula|r }},
    c({{ claim.units|map("r")|join(", ") }}), rbind({% for row in claim.padding %}c({{ row|join(", ") }}){{ ", " if not loop.last }}{% endfor %})){{ "," if not loop.last }}
{% endfor %}
)
claims <- setNames(data.frame(c({{ for_r.claims|map(attribute="name")|map("r")|join(", ") }}), claims),
                   c("claim", "estimate", "se", "df"))
claims$p <- 2 * pt(-abs(claims$estimate / claims$se), claims$df)
{% if seeds > 1 %}
# The rows are means over {{ seeds }} seeds, whose variation the report adds to each standard error.
{% endif %}
cat("p is not yet corrected for the other claims.\n")
print(claims, row.names = FALSE)
