# For each lab: how the names of its models start, and the names under which it publishes them.
# `called` is what else it or its models are called in prose. All are regular expressions, matched
# in lower case.
Anthropic:
  models: 'claude|(opus|sonnet|haiku)(?![a-z])'
  publishers: anthropic
  called: '克劳德|클로드'
OpenAI:
  models: '(chat)?gpt[-_ ]?(\d|oss)|o[134](?![a-z\d])'
  publishers: openai
  called: '(chat)?gpt|open ai'
Google:
  models: gemini|gemma|(chat|text)-bison
  publishers: google
  called: 'deepmind|bard|谷歌|제미나이'
xAI:
  models: grok
  publishers: x-?ai
Meta:
  models: '(meta-)?llama([-_ ]?\d|$)'
  publishers: meta(-llama)?
  called: 'facebook|codellama'
Mistral:
  models: (open-)?(mi[sx]|mini|code|magi|pix|dev)s?tral
  publishers: mistral(ai)?
DeepSeek:
  models: deepseek|r1(-\d{4})?$
  publishers: deepseek(-ai)?
  called: 深度求索
Alibaba:
  models: qwen|qwq
  publishers: qwen|alibaba|dashscope
  called: 'tongyi|通义千问|阿里云'
Cohere:
  models: 'command([-_ ](r|a|light)(?![a-z])|$)|c4ai-|aya-'
  publishers: cohere(_chat|labs|forai)?
Microsoft:
  models: 'phi[-_ ]?\d|wizardlm'
  publishers: microsoft
Moonshot AI:
  models: kimi|moonshot
  publishers: moonshot(ai)?
Zhipu AI:
  models: '(chat)?glm(?![a-z])'
  publishers: z-?ai(-org)?|zhipu(ai)?|thudm
LG AI Research:
  models: exaone
  publishers: lgai(-exaone)?
  called: 'lg ai|엑사원'
MiniMax:
  models: minimax
  publishers: minimax(ai)?
NVIDIA:
  models: (nvidia-|llama-[\d.]+-)?nemotron
  publishers: nvidia
Amazon:
  models: nova-(\d-)?(micro|lite|pro|premier)
  publishers: amazon
Perplexity:
  models: (llama-[\d.]+-)?sonar
  publishers: perplexity
AI21 Labs:
  models: jamba
  publishers: ai21(labs)?
Ai2:
  models: 'olmo(?![a-z])'
  publishers: allenai
IBM:
  models: 'granite[-_]?\d'
  publishers: ibm(-granite)?
Baidu:
  models: 'ernie[-_]\d'
  publishers: baidu
Tencent:
  models: hunyuan
  publishers: tencent
01.AI:
  models: 'yi[-_](\d|large|lightning)'
  publishers: 01-ai
StepFun:
  models: 'step-\d\.\d'
  publishers: stepfun(-ai)?
Nous Research:
  models: (nous-)?hermes
  publishers: nousresearch
Hugging Face:
  models: smollm
  publishers: huggingfacetb
