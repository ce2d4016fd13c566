;; Leiningen only packs the jar. The topology has no Java code, so nothing is downloaded.
(defproject tickerstorm "0.1.0"
  :dependencies []
  :source-paths []
  ;; sparse copies src/ into _resources; the topology puts the files that settings name into _build/carried.
  :resource-paths ["_resources" "_build/carried"]
  :target-path "_build/jar"
  :jar-exclusions [#"__pycache__"])
