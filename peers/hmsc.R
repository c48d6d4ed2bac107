# Hmsc as a plug-in: Rscript hmsc.R DATA PAIRS SEED EDGES
#
# A pair's score is the size of its residual correlation, under latent factors without space.
# Presences get a probit model, and other values a normal one.

library(Hmsc)

arguments <- commandArgs(trailingOnly = TRUE)
data <- read.delim(arguments[1], check.names = FALSE, na.strings = "")
pairs <- read.delim(arguments[2], colClasses = "character", na.strings = "")
set.seed(as.integer(arguments[3]))

values <- as.matrix(data[unique(c(pairs$regulator, pairs$target))])
sites <- data.frame(site = factor(seq_len(nrow(values))))
presences <- all(values %in% c(0, 1, NA))
model <- Hmsc(
  Y = values,
  XData = sites,
  XFormula = ~1,
  YScale = !presences,
  distr = if (presences) "probit" else "normal",
  studyDesign = sites,
  ranLevels = list(site = HmscRandomLevel(units = sites$site))
)
model <- sampleMcmc(model, samples = 1000, transient = 1000, nChains = 1, verbose = 0)

correlations <- computeAssociations(model)[[1]]$mean[as.matrix(pairs)]
edges <- cbind(pairs, score = abs(correlations), sign = sign(correlations))
write.table(edges, arguments[4], sep = "\t", row.names = FALSE, qmethod = "double")
