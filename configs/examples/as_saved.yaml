# Public data sets as R or their authors saved them, and the settings that each needs.
# The files are not part of the project. Paths are relative to the folder that holds them:
#
#   snakemake --cores 4 --directory FOLDER --configfile configs/examples/as_saved.yaml

analyses:
  # Hughes et al. (2009), from the R package MetaCycle. Genes in rows; times such as CT18.
  mouse_liver_rna:
    data: mouse_liver/rna.csv

  # Robles et al. (2014), from MetaCycle. Headings such as CT0.Rep1; 13 missing values.
  mouse_liver_protein:
    data: mouse_liver/protein.csv
    scale: log2

  # 800 Arabidopsis probes, from the R package GeneNet. Headings such as 12-1.
  # Eleven time points cannot choose among 800 regulators, so a few probes stand in for a
  # list of candidates. A file with one name a line can take the place of either list.
  arth800:
    data: arth800/expression.csv
    scale: log2
    regulators: [267612_at, 267520_at, 267517_at, 267516_at, 267456_at, 267454_at]
    targets: [267456_at, 267454_at, 267432_at, 267423_at, 267383_at, 267377_at]

  # Borcard and Legendre (1994), from the R package vegan. Three tables that share row names.
  mite:
    data: mite/species.csv
    sites: [mite/coordinates.csv, mite/environment.csv]
    environment: [SubsDens, WatrCont, Shrub, Topo]
    transform: log1p

  # Condit et al. (2002), from vegan. 225 tree species in 50 plots on Barro Colorado Island.
  bci:
    data: bci/species.csv
    sites: bci/environment.csv
    coordinates: [UTM.EW, UTM.NS]
    environment: [Habitat, Stream]
    transform: log1p

  # The Portal Project's plant quadrats of winter 2016, from weecology/PortalData.
  # Records without zeros. The table of coordinates calls the quadrat `number`.
  portal:
    data: portal/records.csv
    sites: [portal/censuses.csv, portal/coordinates.csv]
    site: [plot, quadrat=number]
    value: abundance
    effort: area
    environment: [elev]
    transform: log1p
