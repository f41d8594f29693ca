# The corpora hold other people's logs, so they live beside the checkout and not in it.
check_corpus() {
  if [ -d "../shared/$1" ]; then
    node ../shared/check-corpus.mjs "../shared/$1"
  else
    echo "SKIPPED: there is no ../shared/$1 beside this checkout"
  fi
}

check_corpus corpus
check_corpus corpus-usage
