# github.com/camel-ai/oasis
recognise: [user.agent_id, user.bio, post.original_post_id, post.quote_content, post.num_shares, trace.action, rec.post_id]
collection: OASIS
run_noun: simulation
about: Simulated users of a social network post, comment, like and follow.
speaker: user_id
order: created_at
rows:
  post:
    lines:
      - {when: "!original_post_id", text: content, form: post}
      - {when: quote_content, text: quote_content, form: quoting a post}
      - {when: original_post_id && !quote_content, tells: "{speaker} shares post {original_post_id}."}
  comment: {kind: said, text: content, form: comment}
  group_messages: {kind: said, speaker: sender_id, text: content, order: sent_at, scene: {text: "Group {group_id}"}}
  like: {tells: "{speaker} likes post {post_id}."}
  dislike: {tells: "{speaker} dislikes post {post_id}."}
  follow: {speaker: follower_id, to: followee_id, tells: "{speaker} follows {to}."}
  report: {thought: report_reason, tells: "{speaker} reports post {post_id}."}
cast: {from: _sheets.user, id: user_id, name: name || user_name, persona: bio}
ignore: [trace, text_imputed]
