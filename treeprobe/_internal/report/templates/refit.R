{% set uses_lmer = for_r.claims|selectattr("description", "mixed")|list if for_r.claims else for_r.has_random_effects %}
# Refits {{ subject }} with {{ "lmerTest" if uses_lmer else "base R" }}. Run it in the study's results folder:
#   Rscript paper/{{ name }}
{% if uses_lmer %}
library(lmerTest)
{% endif %}

d <- read.csv("tables/{{ table }}.csv", encoding = "UTF-8", colClasses = "character",
              check.names = FALSE, na.strings = "")
names(d)[1] <- "condition"  # drops the byte order mark
# The table puts an apostrophe before text that a spreadsheet would run as a formula.
plain <- function(x) sub("^'(?=\\s*[-=+@]|[\t\r])", "", x, perl = TRUE)
d <- setNames(data.frame(lapply(d, plain)), plain(names(d)))
{% if pair %}
d <- d[d$pair == {{ pair|r }}, ]
{% endif %}
{% if filter and table == "distances" %}
d <- d[d$in_mst == "True", ]
{% endif %}
{% if for_r.claims %}

{% include "refit_claims.R" %}
{% else %}
d <- na.omit(d[c({{ for_r.columns|map("r")|join(", ") }})])

factors <- list()  # the reference level first
{% for name, levels in for_r.levels.items() %}
factors[[{{ name|r }}]] <- c({{ levels|map("r")|join(", ") }})
{% endfor %}
text <- c({{ for_r.text|map("r")|join(", ") }})  # where 1.1 is not 1.10
for (name in union(names(factors), setdiff(names(d), text))) {
  if (!name %in% names(factors)) d[[name]] <- sub("^(True|False)$", "\\U\\1", d[[name]], perl = TRUE)
  d[[name]] <- if (name %in% names(factors)) factor(d[[name]], factors[[name]]) else
    type.convert(d[[name]], as.is = TRUE, na.strings = character())
  if (is.logical(d[[name]])) d[[name]] <- as.numeric(d[[name]])
}

# {{ coding|capitalize }} coding.
contr.study <- function(n, ...) {
  m <- contr.treatment(n)
{% if coding == "simple" %}
  m - 1 / nrow(m)
{% elif coding == "sum" %}
  m[1, ] <- -1
  m
{% else %}
  m
{% endif %}
}
options(contrasts = c("contr.study", "contr.poly"))
center <- function(x) x - mean(x)

{% if for_r.splits_factors %}
# With ||, lme4 still correlates the levels of a factor and treeprobe does not,
# so this fit has more parameters than the report's.
{% endif %}
{% if for_r.has_random_effects %}
fit <- lmer(as.formula({{ for_r.formula|r }}), d)
print(summary(fit), correlation = FALSE)
print(anova(fit))
{% else %}
fit <- lm(as.formula({{ for_r.formula|r }}), d)
print(summary(fit))
{% endif %}
{% endif %}
