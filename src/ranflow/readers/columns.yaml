# ranflow's name for each column, and the ways that files spell it. The first spelling that a file
# has wins. Letter case, spaces, dots, dashes and underscores do not matter, nor does a known unit
# at the end. `input.columns` in params.yaml adds to this.
#
# A spelling is a header, or several that are added up: braces and inner lists name several. In full
# it is {add, also, subtract, unit}, where `also` is added if the file has it. `name[3]` is one item
# of a column of lists. Vendors' counters are nearest equivalents, not identical definitions.

# Ids and times, which are never read as numbers.
labels:
  time: [begin time, start time, period start time, datetime, date time, timestamp, 开始时间, 起始时间,
         时间, mrtime, period start, week start, datetime id]
  date: [day, date id, 日期]
  hour: [hour id, 小时]
  interval: [granularity, granularity period, period (min), 周期, 周期 (分钟), 粒度, 查询粒度]
  cell: [eci, ecgi, cgi, raw cell id, cell id, cell id 1, sector id, 小区编号, 小区标识, 小区ID,
         local cell id, 本地小区标识, lncel id, cell index, bts id]
  pci: []
  cell_name: [sector name, lncel name, eutrancellfdd, eutrancelltdd, eutrancell id, 小区名称, 小区名, 小区]
  site: [site id, enodeb id, enb id, lnbts id, 基站编号, 基站标识, enodeb标识, site name, enodeb name,
         lnbts name, erbs id, erbs, enodeb, node, ne name, 基站名称, 网元名称]
  poi: [poi id, uid, id]
  name: [poi name, place, place name, 名称]
  geometry: [wkt, boundary, polygon]
  source: [sample type]
  technology: [network mode, rat, type 1]
  part: []
  antenna: [antenna model, antenna file, pattern, 天线型号]
  suspect: []
  simulated: []

fields:
  share: []
  longitude: [lon, lng, long, 经度, MR.Longitude]
  latitude: [lat, 纬度, MR.Latitude]
  easting: [x, x_m]
  northing: [y, y_m]
  rsrp_dbm: [rsrp, dbm 1]
  rsrp_index: [MR.LteScRSRP, LteScRSRP]
  azimuth_deg: [azimuth, 方位角]
  site_x_m: [cell x, site x]
  site_y_m: [cell y, site y]
  site_longitude: [site lon, cell longitude, cell lon]
  site_latitude: [site lat, cell latitude, cell lat]
  path_loss_db: [path loss, path loss (db), plreal]
  height_m: [antenna height, 挂高, height]
  electrical_tilt_deg: [electrical downtilt, electrical tilt, e tilt, tilt ele, 电下倾角, downtilt, tilt]
  mechanical_tilt_deg: [mechanical downtilt, mechanical tilt, m tilt, tilt mec, 机械下倾角]
  tilt_deg: [total tilt, total downtilt, 总下倾角]
  frequency_mhz: [frequency, frequency band, freq, "freq*"]
  power_dbm: [rs power, reference signal power]
  ground_m: [altitude, elevation, elev]
  building_m: [building height]
  clutter: [clutter index]
  site_ground_m: [cell altitude]
  site_building_m: [cell building height]
  site_clutter: [cell clutter index]

# Huawei, 3GPP TS 32.425, Ericsson, Nokia, ZTE, then Chinese.
counters:
  rrc_att:
    - L.RRC.ConnReq.Att
    - RRC.ConnEstabAtt
    - RRC.ConnEstabAtt.Sum
    - {add: pmRrcConnEstabAtt, subtract: pmRrcConnEstabAttReatt}
    - {add: "SIGN_CONN_ESTAB_ATT_{MO_S,MT,MO_D,EMG}", also: "SIGN_CONN_ESTAB_ATT_{HIPRIO,DEL_TOL,MO_VOICE,OTHERS}"}
    - {add: "M8013C{17,18,19,21}", also: "M8013C{31,34}"}
    - RRC stp att tot
    - RRC Setup Attempt Number (Def)
    - RRC连接请求次数（包括重发）
    - RRC连接请求次数
  rrc_succ: [L.RRC.ConnReq.Succ, RRC.ConnEstabSucc, RRC.ConnEstabSucc.Sum, pmRrcConnEstabSucc,
             SIGN_CONN_ESTAB_COMP, M8013C5, RRC连接建立完成次数]
  rrc_reest_att: [L.RRC.ReEst.Att, RRC.ConnReEstabAtt, RRC.ConnReEstabAtt.Sum, pmRrcConnReestAtt,
                  RRC_CON_RE_ESTAB_ATT, RRC重建请求次数]
  erab_att: [L.E-RAB.AttEst, "ERAB.Estab{Init,Add}AttNbr", "ERAB.Estab{Init,Add}AttNbr.Sum",
             "pmErabEstabAtt{Init,Added}", EPS_BEARER_SETUP_ATTEMPTS, M8006C0,
             E-UTRAN E-RAB Setup Attempts, E-RAB建立尝试总次数]
  erab_succ: [L.E-RAB.SuccEst, "ERAB.Estab{Init,Add}SuccNbr", "ERAB.Estab{Init,Add}SuccNbr.Sum",
              "pmErabEstabSucc{Init,Added}", EPS_BEARER_SETUP_COMPLETIONS, M8006C1,
              E-RAB建立成功总次数]
  erab_drops:
    - L.E-RAB.AbnormRel
    - ERAB.RelActNbr
    - ERAB.RelActNbr.Sum
    - "pmErabRelAbnormal{Enb,Mme}Act"
    - {add: "ERAB_REL_{ENB,HO_PART}", subtract: "ERAB_REL_ENB_RNL_{INA,RED,RRNA}"}
    - {add: "M8006C{254,261}", subtract: "M8006C{255,258,260}"}
    - E-RAB异常释放总次数
    - "{eNodeB触发的,小区切换出}E-RAB异常释放总次数"
  volte_att: [L.E-RAB.AttEst.QCI.1, "ERAB_{INI,ADD}_SETUP_ATT_QCI1", "M8006C{188,197}"]
  volte_succ: [L.E-RAB.SuccEst.QCI.1, "ERAB_{INI,ADD}_SETUP_SUCC_QCI1", "M8006C{206,215}"]
  volte_drops:
    - L.E-RAB.AbnormRel.QCI.1
    - {add: "ERAB_REL_{ENB,HO_PART}_QCI1", subtract: "ERAB_REL_ENB_RNL_{INA,RED,RRNA}_QCI1"}
    - {add: "M8006C{266,273}", subtract: "M8006C{267,270,272}"}
  context_succ: [L.UECNTX.SuccEst, S1SIG.ConnEstabSucc, pmUeCtxtEstabSucc, UE Context建立成功总次数]
  context_drops:
    - "L.UECNTX.{AbnormRel,Rel.S1Reset.eNodeB}"
    - pmUeCtxtRelAbnormalEnb
    - [UE Context异常释放次数, eNodeB发起的S1 RESET导致的UE Context释放次数]
  intra_ho_att: ["L.HHO.IntraeNB.{IntraFreq,InterFreq}.ExecAttOut", HO.IntraEnbOutAtt,
                 ATT_INTRA_ENB_HO, M8009C6, "eNodeB内{同频,异频}切换出尝试次数"]
  intra_ho_succ: ["L.HHO.IntraeNB.{IntraFreq,InterFreq}.ExecSuccOut", HO.IntraEnbOutSucc,
                  SUCC_INTRA_ENB_HO, M8009C7, "eNodeB内{同频,异频}切换出成功次数"]
  inter_ho_att: ["L.HHO.IntereNB.{IntraFreq,InterFreq}.ExecAttOut", HO.InterEnbOutAtt,
                 [ATT_INTER_ENB_HO, INTER_ENB_S1_HO_ATT], "M8014C{6,18}",
                 "eNodeB间{同频,异频}切换出尝试次数"]
  inter_ho_succ: ["L.HHO.IntereNB.{IntraFreq,InterFreq}.ExecSuccOut", HO.InterEnbOutSucc,
                  [SUCC_INTER_ENB_HO, INTER_ENB_S1_HO_SUCC], "M8014C{7,19}",
                  "eNodeB间{同频,异频}切换出成功次数"]
  srvcc_att: [L.IRATHO.SRVCC.E2G.ExecAttOut, pmHoExeAttSrvcc, ISYS_HO_GERAN_SRVCC_ATT, M8016C33]
  srvcc_succ: [L.IRATHO.SRVCC.E2G.ExecSuccOut, pmHoExeSuccSrvcc, ISYS_HO_GERAN_SRVCC_SUCC]
  dl_bits: [L.Thrp.bits.DL, {add: pmPdcpVolDlDrb, unit: kbit}, 小区PDCP层所发送的下行数据的总吞吐量,
            小区PDCP层所发送的下行数据的总吞吐量比特]
  dl_last_tti_bits: [L.Thrp.bits.DL.LastTTI, {add: pmPdcpVolDlDrbLastTTI, unit: kbit},
                     使缓存为空的最后一个TTI所传的下行PDCP吞吐量, 使缓存为空的最后一个TTI所传的下行PDCP吞吐量比特]
  # The volume that `dl_ms` times, which leaves out each burst's last TTI.
  dl_timed_bits: [{add: DRB.IPVolDl, unit: kbit}, "IP_TPUT_VOL_DL_QCI_{6..9}"]
  dl_ms: [L.Thrp.Time.DL.RmvLastTTI, DRB.IPTimeDl, pmUeThpTimeDl, "IP_TPUT_NET_TIME_DL_QCI{6..9}",
          扣除使下行缓存为空的最后一个TTI之后的数传时长, 扣除使下行缓存为空的最后一个TTI之后的数传时长毫秒]
  ul_bits: [L.Thrp.bits.UL, 小区PDCP层所接收到的上行数据的总吞吐量, 小区PDCP层所接收到的上行数据的总吞吐量比特]
  ul_last_tti_bits: [L.Thrp.bits.UE.UL.LastTTI, 使UE缓存为空的最后一个TTI所传的上行PDCP吞吐量,
                     使UE缓存为空的最后一个TTI所传的上行PDCP吞吐量比特]
  ul_timed_bits: [{add: DRB.IPVolUl, unit: kbit}, {add: pmUeThpVolUl, unit: kbit},
                  "IP_TPUT_VOL_UL_QCI_{6..9}"]
  ul_ms: [L.Thrp.Time.UE.UL.RmvLastTTI, DRB.IPTimeUl, pmUeThpTimeUl, "IP_TPUT_NET_TIME_UL_QCI{6..9}",
          扣除使UE缓存为空的最后一个TTI之后的上行数传时长, 扣除使UE缓存为空的最后一个TTI之后的上行数传时长毫秒]
  dl_prb_used: [L.ChMeas.PRB.DL.Used.Avg, "pmPrbUsedDl{FirstTrans,ReTrans}",
                下行Physical Resource Block被使用的平均个数]
  dl_prb_avail: [L.ChMeas.PRB.DL.Avail, pmPrbAvailDl, 下行可用的PRB个数]
  ul_prb_used: [L.ChMeas.PRB.UL.Used.Avg, "pmPrbUsedUl{Dtch,Srb}", 上行Physical Resource Block被使用的平均个数]
  ul_prb_avail: [L.ChMeas.PRB.UL.Avail, pmPrbAvailUl, 上行可用的PRB个数]
  cqi_good: ["L.ChMeas.CQI.DL.{7..15}", "CARR.WBCQIDist.Bin{7..15}", "pmRadioUeRepCqiDistr[{7..15}]",
             "UE_REP_CQI_LEVEL_{07..15}", "M8010C{43..51}", "空口上报全带宽CQI为{7..15}的次数"]
  cqi_reports: ["L.ChMeas.CQI.DL.{0..15}", "CARR.WBCQIDist.Bin{0..15}", "pmRadioUeRepCqiDistr[{0..15}]",
                "UE_REP_CQI_LEVEL_{00..15}", "M8010C{36..51}", "空口上报全带宽CQI为{0..15}的次数"]
  mr_covered: ["MR.RSRP.{07..47}"]
  mr_samples: ["MR.RSRP.{00..47}"]
  traffic:
    - traffic volume
    - data volume
    - {add: traffic gb, unit: GB}
    - {add: "Total LTE data volume, DL + UL", unit: GB}
    - Total Data Total Volume
    - "L.Thrp.bits.{DL,UL}"

# What exports give in place of counters. A share is read as a fraction.
ratios:
  rrc_setup_ratio: [Total E-UTRAN RRC conn stp SR, LTE RRC Setup Success Rate, RRC Setup Success Rate,
                    RRC连接建立成功率, RRC建立成功率]
  erab_setup_ratio: [E-UTRAN E-RAB stp SR, E-RAB Setup Success Rate, E-RAB建立成功率]
  erab_drop_ratio: ["E-UTRAN E-RAB DR, RAN View", E-RAB Drop Rate, E-RAB掉线率]
  intra_ho_ratio: [Intra eNB HO SR, Intra-eNB HO Success Rate, eNB内切换成功率]
  inter_ho_ratio: [inter eNB E-UTRAN HO SR X2, Inter-eNB X2 HO Success Rate, eNB间切换成功率]
  dl_prb_ratio:
    - {add: RRU.PrbTotDl, unit: percent}
    - {add: DL_PRB_UTIL_TTI_MEAN, unit: permille}
    - {add: M8011C37, unit: permille}
    - E-UTRAN Avg PRB usage per TTI DL
    - "[FDD]DL PRB Utilization Rate"
    - DL PRB Utilization Rate
  ul_prb_ratio:
    - {add: RRU.PrbTotUl, unit: percent}
    - {add: UL_PRB_UTIL_TTI_MEAN, unit: permille}
    - {add: M8011C24, unit: permille}
    - Avg PRB usage per TTI UL
    - "[FDD]UL PRB Utilization Rate"
    - UL PRB Utilization Rate
  dl_user_kbps: [DL User throughput]
  ul_user_kbps: [UL User throughput]

# Worked out where no spelling is found.
derived:
  dl_timed_bits: [dl_bits, "-", dl_last_tti_bits]
  ul_timed_bits: [ul_bits, "-", ul_last_tti_bits]
  rrc_succ: [rrc_att, "*", rrc_setup_ratio]
  erab_succ: [erab_att, "*", erab_setup_ratio]
  intra_ho_succ: [intra_ho_att, "*", intra_ho_ratio]

# ranflow's unit for a column, by the end of its name, and each unit that a header may give in it.
units:
  _bits: &bits {bit: 1, bits: 1, 比特: 1, kbit: 1e3, 千比特: 1e3, Mbit: 1e6, 兆比特: 1e6, Gbit: 1e9, byte: 8,
                字节: 8, kB: 8e3, KB: 8e3, kbyte: 8e3, MB: 8e6, Mbyte: 8e6, GB: 8e9, Gbyte: 8e9,
                TB: 8e12}
  traffic: *bits
  _ms: {ms: 1, 毫秒: 1, s: 1000, 秒: 1000}
  _kbps: {kbps: 1, kbit/s: 1, Mbps: 1000, Mbit/s: 1000}
  _ratio: {"%": null, percent: 0.01, permille: 0.001}  # under "%" stand both 0.99 and 99
  _x_m: &planar {m: 1}  # any other unit is the coordinate system's own
  _y_m: *planar
  easting: *planar
  northing: *planar
  _m: {m: 1, metre: 1, metres: 1, meter: 1, meters: 1, 米: 1, cm: 0.01, km: 1000, ft: 0.3048,
       feet: 0.3048}
  _deg: &degrees {0.1deg: 0.1, 0.1degree: 0.1, 0.1degrees: 0.1, 0.1°: 0.1, 0.1度: 0.1, deg: 1, degree: 1,
                  degrees: 1, °: 1, 度: 1, rad: 57.29577951308232}
  itude: *degrees
  _mhz: {MHz: 1, Hz: 1e-6, kHz: 1e-3, GHz: 1000}
  _dbm: {dBm: 1, 0.1dBm: 0.1, 0.1毫瓦分贝: 0.1}

# Units that no factor turns into the column's own. A header that gives one is refused.
other_units:
  _dbm: [W, mW, kW, watt, watts, dBW]
  _mhz: [EARFCN, NRARFCN, ARFCN, UARFCN, 频点]

# The keys inside a packed key or a distinguished name.
packed_keys:
  site: [本地基站标识, Local eNodeB ID, eNodeB ID, eNodeB标识, LNBTS]
  site_name: [eNodeB Function Name, eNodeB Name, eNodeB名称, MeContext, ManagedElement]
  cell: [Local Cell ID, 本地小区标识, Cell ID, 小区标识, LNCEL]
  cell_name: [本地小区名称, Local Cell Name, Cell Name, 小区名称, EUtranCellFDD, EUtranCellTDD]
  part: [基站标识, EUtranFreqRelation, EUtranCellRelation, UtranCellRelation, GeranCellRelation, LNREL,
         ECI, EARFCN, UARFCN, PMQAP, CMCC, CMNC]

# Each of these counts a part of the other, so cannot be much above it.
parts:
  rrc_succ: rrc_att
  erab_succ: erab_att
  volte_succ: volte_att
  intra_ho_succ: intra_ho_att
  inter_ho_succ: inter_ho_att
  srvcc_succ: srvcc_att
  dl_prb_used: dl_prb_avail
  ul_prb_used: ul_prb_avail
  cqi_good: cqi_reports
  mr_covered: mr_samples

# Means over a row's time rather than counts of events. A cell that serves nobody still has them.
gauges: [dl_prb_used, dl_prb_avail, ul_prb_used, ul_prb_avail]

# Words in a ratio's header that say which way is better. The first list to match decides.
better:
  low: [drop, fail, error, bler, loss, block, congest, util, usage, unsucc, unavail, weak, poor, overlap,
        掉, 失败, 误块, 丢包, 拥塞, 利用率, 弱, 重叠, 过覆盖]
  high: [succ, sr\b, avail, cover, 成功, 接通, 覆盖]
