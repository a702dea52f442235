# Times one R peer with its default settings, on the arrays that peers.py has written to a folder.
# Prints the package's version and the seconds, or nothing if the package is not installed. A plain
# glmnet path adds its number of lambdas, and its worst breach of the optimality conditions.

arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
folder <- arguments[2]
n <- as.integer(arguments[3])
budget <- as.numeric(arguments[4])
most_repeats <- as.integer(arguments[5])
long <- as.numeric(arguments[6])

package <- switch(peer, glmnet = , cv.glmnet = "glmnet", hierinf = "hierinf", "hdi")
if (!requireNamespace(package, quietly = TRUE)) quit()
suppressPackageStartupMessages(library(package, character.only = TRUE))

read_matrix <- function(name) {
  path <- file.path(folder, name)
  values <- matrix(readBin(path, "double", file.size(path) / 8), nrow = n, byrow = TRUE)
  colnames(values) <- sprintf("%s%d", name, seq_len(ncol(values)))
  values
}
x <- read_matrix("x")
y <- drop(read_matrix("y"))
covariates <- read_matrix("covariates")
family <- if (length(unique(y)) == 2) "binomial" else "gaussian"
if (file.exists(file.path(folder, "status"))) {
  family <- "cox"
  y <- cbind(time = y, status = drop(read_matrix("status")))
}
both <- cbind(covariates, x)
penalised <- rep(0:1, c(ncol(covariates), ncol(x)))

job <- switch(peer,
  glmnet = function() glmnet(both, y, family = family, penalty.factor = penalised),
  cv.glmnet = function() cv.glmnet(both, y, family = family, penalty.factor = penalised),
  lasso.proj = function() lasso.proj(x, y),
  boot.lasso.proj = local({
    z <- lasso.proj(x, y, return.Z = TRUE)$Z
    function() boot.lasso.proj(x, y, B = 100, Z = z)
  }),
  multi.split = function() multi.split(x, y),
  stability = function() stability(x, y, EV = 1),
  hierinf = function() {
    clvar <- if (ncol(covariates) > 0) covariates
    test_hierarchy(x, y, cluster_var(x), clvar = clvar, family = family)
  }
)

seconds <- function() {
  set.seed(0)
  start <- Sys.time()
  fit <<- job()
  as.numeric(Sys.time() - start, units = "secs")
}
times <- seconds()
if (times <= long) {
  times <- c()
  while (sum(times) < budget && length(times) < most_repeats) times <- c(times, seconds())
}
accuracy <- if (peer == "glmnet" && family != "cox" && ncol(covariates) == 0) {
  residuals <- y - predict(fit, x, type = "response")
  spread <- sqrt(colMeans(scale(x, scale = FALSE)^2))
  pull <- crossprod(scale(x, scale = spread), residuals) / rep(n * fit$lambda, each = ncol(x))
  signs <- sign(as.matrix(fit$beta))
  c(length(fit$lambda), max(abs(pull - signs) - (signs == 0)))
}
cat("\n", as.character(packageVersion(package)), median(times), accuracy, "\n")
