# Other people's tools, added to configs/scoreboard.yaml. docs/studies.md has the commands.
studies:
  dream4:
    methods:
      grnboost2:
        steady_states: true
        command: >-
          conda run --name tanglebank-grnboost2
          python peers/grnboost2.py {data} {pairs} {seed} {edges}

  bsubtilis:
    methods:
      grnboost2:
        steady_states: true
        command: >-
          conda run --name tanglebank-grnboost2
          python peers/grnboost2.py {data} {pairs} {seed} {edges} log
      inferelator:
        steady_states: true
        command: >-
          conda run --name tanglebank-inferelator
          python peers/inferelator_bbsr.py {data} {pairs} {priors} {seed} {edges}

  harris:
    methods:
      hmsc: &hmsc
        command: conda run --name tanglebank-hmsc Rscript peers/hmsc.R {data} {pairs} {seed} {edges}

  food_webs:
    methods:
      hmsc: *hmsc
