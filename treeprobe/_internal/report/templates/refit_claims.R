# lme4 drops the columns of cells that have no rows, and says so.
fits <- list()
fitted_to <- function(formula, conditions) {
  key <- paste(c(formula, conditions), collapse = "\n")
  if (is.null(fits[[key]])) {
    rows <- droplevels(d[d$condition %in% conditions, ])
    fits[[key]] <<- if (!grepl("|", formula, fixed = TRUE)) lm(as.formula(formula), rows) else
      lmer(as.formula(formula), rows, control = lmerControl(optimizer = "bobyqa"))
  }
  fits[[key]]
}

# A claim's weights sum the rows to its contrast of matched cells. Covariates are held equal.
by_model <- function(formula, conditions, weights) {
  fit <- fitted_to(formula, conditions)
  X <- model.matrix(fit)
  labels <- attr(terms(fit), "term.labels")
  is_cell <- attr(X, "assign") == grep("^condition(:|$)", labels)[1]
  L <- colSums(X * d[d$condition %in% conditions, weights]) * is_cell
  if (inherits(fit, "lm")) {
    kept <- !is.na(coef(fit))
    se <- sqrt(drop(L[kept] %*% vcov(fit)[kept, kept] %*% L[kept]))
    return(c(sum(L[kept] * coef(fit)[kept]), se, fit$df.residual))
  }
  unlist(contest1D(fit, L)[c("Estimate", "Std. Error", "df")])
}
{% if for_r.claims|rejectattr("formula")|list %}

# Here they sum each item's rows to its own contrast score.
by_scores <- function(weights) {
  frame <- model.frame(as.formula({{ for_r.without_cells|r }}), d)
  y <- model.response(frame) - if (is.null(model.offset(frame))) 0 else model.offset(frame)
  used <- d[[weights]] != 0
  columns <- cbind(y, model.matrix(terms(frame), frame)[, -1, drop = FALSE]) * d[[weights]]
  sums <- rowsum(columns[used, , drop = FALSE], d[[{{ for_r.unit|r }}]][used])
  scores <- lm.fit(cbind(1, zapsmall(sums[, -1, drop = FALSE], 10)), sums[, 1])
  squares <- sum(scores$residuals^2)
{% if is_binary %}
  n <- nrow(sums)  # a 0/1 response gets two more scores, of +1 and -1
  squares <- (squares + 2 + 2 * n * scores$coefficients[1]^2 / (n + 2)) * (n + 2) * (n - 1) / (n * (n + 1))
{% endif %}
  inverse <- chol2inv(scores$qr$qr[seq_len(scores$rank), seq_len(scores$rank), drop = FALSE])
  c(scores$coefficients[1], sqrt(squares / scores$df.residual * inverse[1, 1]), scores$df.residual)
}
{% endif %}

{% if "alike set" in for_r.columns %}
# A decoder cannot tell apart sentences that are alike through the region. Within a claim, they
# get their mean, so that their difference is 0.
measured <- d$surprisal
evened <- function(weights, unit = NULL) {
  own <- d[[weights]] != 0
  sets <- interaction(d[own, c("alike set", unit), drop = FALSE], drop = TRUE)
  d$surprisal <<- replace(measured, own, ave(measured[own], sets))
  fits <<- list()
}

{% endif %}
claims <- rbind(
{% for claim in for_r.claims %}
{% set evens = "alike set" in for_r.columns %}
{% if evens %}
  { evened({{ claim.weights|r }}{% if not claim.formula %}, {{ for_r.unit|r }}{% endif %})
{% endif %}
{% if claim.formula %}
  by_model({{ claim.formula|r }},
           c({{ claim.conditions|map("r")|join(", ") }}), {{ claim.weights|r }}){{ " }" if evens }}{{ "," if not loop.last }}
{% else %}
  by_scores({{ claim.weights|r }}){{ " }" if evens }}{{ "," if not loop.last }}
{% endif %}
{% endfor %}
)
claims <- setNames(data.frame(c({{ for_r.claims|map(attribute="name")|map("r")|join(", ") }}), claims),
                   c("claim", "estimate", "se", "df"))
claims$p <- 2 * pt(-abs(claims$estimate / claims$se), claims$df)  # before Holm's correction

fit <- if (length(fits)) fits[[1]] else fitted_to({{ for_r.formula|r }}, levels(d$condition))
print(summary(fit), correlation = FALSE)
# Where a nested unit's variance comes out as 0, lmerTest takes that as known, and the report does
# not. The report then has fewer df.
{% if seeds > 1 %}
# The rows are means over {{ seeds }} seeds, whose variation the report adds to each standard error.
{% endif %}
print(claims, row.names = FALSE)
