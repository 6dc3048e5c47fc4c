target_sources(tessera_core PRIVATE
  coordinates.c exposure.c framing.c lighting.c orbit.c shot.c shot_list.c studio.c
  subject.c survey.c
)
